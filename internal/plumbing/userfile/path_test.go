package userfile

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestExpandHome(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for path, want := range map[string]string{"~": home, "~/a/../b": home + "/a/../b", "~user/a": "~user/a", "a/~/b": "a/~/b", "": ""} {
		if got := ExpandHome(path); got != want {
			t.Errorf("%q became %q, want %q", path, got, want)
		}
	}
}

func TestPathsMeanWhatTheyMeanToTheKernel(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows removes .. before it follows links")
	}
	root, _ := filepath.EvalSymlinks(t.TempDir())
	for _, err := range []error{os.MkdirAll(root+"/real/sub", 0o700), os.Symlink("real/sub", root+"/link"), os.WriteFile(root+"/real/app", nil, 0o600)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(root + "/link")
	for path, want := range map[string]string{
		"../app": "/real/app", "..": "/real", root + "/link/../new": "/real/new", "./a//b": "/link/a/b", "..a": "/link/..a",
		"missing/../app": "/link/missing/../app", "../app/": "/link/../app/", "../sub/": "/real/sub",
	} {
		if got := Absolute(path); got != root+want {
			t.Errorf("%q became %q, want %q", path, got, root+want)
		}
	}
}
