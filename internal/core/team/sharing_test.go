//go:build unix

package team

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestFolder(t *testing.T) { testSharing(t, folderAddress(t.TempDir())) }

func TestRealS3(t *testing.T) {
	useWeed(t)
	const address = "s3://team/a prefix+é/"
	testSharing(t, address)

	for name, c := range map[string]struct{ id, secret, phrase string }{
		"wrong secret":   {accessKey, "a-mistyped-secret", "the secret key is wrong"},
		"unknown key":    {"UNKNOWNKEYID", secretKey, "does not know the access key"},
		"no credentials": {"", "", "no AWS variable or profile gives credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			newMachine(t, address, "1").share("held", []byte("program"))
			t.Setenv("AWS_ACCESS_KEY_ID", c.id)
			t.Setenv("AWS_SECRET_ACCESS_KEY", c.secret)
			m := newMachine(t, address, "1")
			if m.fetch("held") != nil || m.share("new", []byte("program")) || m.team.Check(t.Context()) == nil {
				t.Error("the store served a stranger")
			}
			m.said(c.phrase, "a-mistyped-secret", "UNKNOWNKEYID")
		})
	}
	t.Run("no bucket", func(t *testing.T) {
		m := newMachine(t, "s3://mistyped", "")
		m.fetch("held")
		m.said("the bucket does not exist")
	})
	t.Run("a profile that may only read", func(t *testing.T) {
		newMachine(t, address, "1").share("held", []byte("program"))
		testenv.Must(t, errors.Join(
			os.WriteFile(os.Getenv("AWS_CONFIG_FILE"), fmt.Appendf(nil, "[profile work]\r\nregion = eu-west-1\r\nendpoint_url = %s\r\n", os.Getenv("AWS_ENDPOINT_URL")), 0o600),
			os.WriteFile(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), fmt.Appendf(nil, "[work]\naws_access_key_id = %s\naws_secret_access_key = %s\n", readerKey, readerSecret), 0o600)))
		unsetenv(t, "AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
		t.Setenv("AWS_PROFILE", "work")
		if client, err := newClient(); err != nil || client.Options().BaseEndpoint == nil {
			t.Fatalf("the profile's endpoint was not taken, so a request would leave loopback: %v", err)
		}
		m := newMachine(t, address, "1")
		if m.share("refused", []byte("program")) || string(m.fetch("held")) != "program" {
			t.Error("a refused upload was taken for done, or stopped the reading")
		}
		m.said("it takes s3:PutObject", readerKey, readerSecret)
	})
}

// testSharing holds what every kind of team store must do.
func testSharing(t *testing.T, address string) {
	t.Run("items reach another machine", func(t *testing.T) {
		writer, reader, program := newMachine(t, address, "1"), newMachine(t, address, ""), noise(0, 9<<20)
		if reader.fetch("key") != nil || reader.Shared(t.Context(), store.Programs, "key") || reader.team.Check(t.Context()) != nil {
			t.Error("an empty store is not seen as one")
		}
		if !writer.share("key", program) || !reader.Shared(t.Context(), store.Programs, "key") || !bytes.Equal(reader.fetch("key"), program) {
			t.Error("the program did not arrive")
		}
		store.AnswersOf(writer.team).Put(t.Context(), "key", []byte("answer"))
		if got, _ := store.AnswersOf(reader.team).Get(t.Context(), "key"); string(got) != "answer" {
			t.Errorf("the answer arrived as %q", got)
		}
		writer.said("")
		reader.said("")
	})
	t.Run("nothing is written unless that is asked for", func(t *testing.T) {
		m := newMachine(t, address, "")
		m.share("private", []byte("program"))
		store.AnswersOf(m.team).Put(t.Context(), "private", []byte("answer"))
		if _, ok := store.AnswersOf(m.team).Get(t.Context(), "private"); ok || m.Shared(t.Context(), store.Programs, "private") || m.team.Upload(t.Context(), "x", section(nil)) {
			t.Error("a reader wrote")
		}
		m.said("")
	})
	t.Run("a cut or altered object is a miss", func(t *testing.T) {
		writer, program := newMachine(t, address, "1"), noise(1, 300<<10)
		writer.share("victim", program)
		writer.share("other", program)
		whole := writer.object(programObject("victim"))
		altered := bytes.Clone(whole)
		altered[len(whole)/2] ^= 1
		for _, damaged := range [][]byte{nil, whole[:len(whole)/2], whole[:len(whole)-1], altered, writer.object(programObject("other")), []byte("<html>Sign in</html>")} {
			writer.replace(programObject("victim"), damaged)
			reader := newMachine(t, address, "")
			if reader.fetch("victim") != nil || reader.Has(store.Programs, "victim") {
				t.Errorf("%d damaged bytes were taken", len(damaged))
			}
			reader.said("damaged item")
		}
		if writer.share("victim", program); !bytes.Equal(newMachine(t, address, "").fetch("victim"), program) {
			t.Error("a writer did not replace the damaged object")
		}
	})
	t.Run("a killed upload changes nothing", func(t *testing.T) {
		m := newMachine(t, address, "1")
		if killUpload(t, address, killedSize/2); m.team.Has(t.Context(), "killed") {
			t.Error("half an object is there")
		}
		m.replace("killed", []byte("the earlier one"))
		for _, offset := range []int{0, killedSize / 2, killedSize - 1} {
			if killUpload(t, address, offset); string(m.object("killed")) != "the earlier one" {
				t.Errorf("a kill at byte %d replaced the object", offset)
			}
		}
		m.said("")
	})
	t.Run("an object that the cache folder cannot hold is not fetched", func(t *testing.T) {
		m := newMachine(t, address, "1")
		m.replace(programObject("huge"), make([]byte, m.Limit()+1))
		m.fetch("huge")
		m.said("larger than the limit of 16 MB")
	})
}

// fatal is content that kills the process once it has been read to an offset so many times.
type fatal struct {
	io.ReaderAt
	offset int64
	passes int
}

func (f *fatal) ReadAt(p []byte, at int64) (int, error) {
	if at <= f.offset && f.offset < at+int64(len(p)) {
		if f.passes--; f.passes == 0 {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	return f.ReaderAt.ReadAt(p, at)
}

const killedSize = 10 << 20 // more than a socket's buffers, and than one of SeaweedFS's chunks

// uploadUntilKilled is the child process of the test of kills.
func uploadUntilKilled(offset int64) {
	s, err := Open(os.Getenv, func(line string) { fmt.Println(line) })
	if err != nil {
		panic(err)
	}
	s.pace.writePatience = time.Minute
	content := &fatal{section(noise(3, killedSize)), offset, 1}
	if _, signs := s.backend.(*bucket); signs { // the first reading is for the signature
		content.passes++
	}
	s.Upload(context.Background(), "killed", io.NewSectionReader(content, 0, killedSize))
}

const killVariable = "TEST_KILL_AT"

func TestMain(m *testing.M) {
	if offset, err := strconv.ParseInt(os.Getenv(killVariable), 10, 64); err == nil {
		uploadUntilKilled(offset)
		return
	}
	m.Run()
}

func killUpload(t *testing.T, address string, offset int) {
	self, err := os.Executable()
	testenv.Must(t, err)
	writer := exec.Command(self)
	writer.Env = append(os.Environ(), Variable+"="+address, WriteVariable+"=1", fmt.Sprint(killVariable, "=", offset))
	if output, err := writer.CombinedOutput(); err == nil || err.Error() != "signal: killed" {
		t.Fatalf("the writer was not killed: %v, %s", err, output)
	}
}

func TestFolderSaysWhoIsInTheTeam(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	dir := t.TempDir()
	testenv.Must(t, os.Chmod(dir, 0o770))
	newMachine(t, folderAddress(dir), "1").share("key", []byte("program"))
	files := 0
	testenv.Must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		want := fs.FileMode(0o770)
		if !info.IsDir() {
			files, want = files+1, 0o660
		}
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
	if files != 1 {
		t.Errorf("there are %d files", files)
	}
}

func TestFolderThatIsNotMountedIsNotMade(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "share")
	m := newMachine(t, folderAddress(dir), "1")
	m.fetch("key")
	m.share("key", []byte("program"))
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder was made")
	}
	m.said("the folder does not exist")
}

func TestOnlyOldUploadsAreSwept(t *testing.T) {
	dir := t.TempDir()
	ages := map[string]time.Duration{stagedPrefix + "killed": 48 * time.Hour, stagedPrefix + "running": time.Minute, "item": 48 * time.Hour}
	for name, age := range ages {
		testenv.Must(t, errors.Join(os.WriteFile(filepath.Join(dir, name), nil, 0o600), os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-age))))
	}
	newMachine(t, folderAddress(dir), "1").replace("new", nil)
	for name := range ages {
		if _, err := os.Stat(filepath.Join(dir, name)); (err != nil) != (name == stagedPrefix+"killed") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFolderThatHangs(t *testing.T) {
	dir := t.TempDir()
	stuck := filepath.Join(dir, programObject("key")) // opening a pipe blocks, as on a dead file server
	testenv.Must(t, errors.Join(os.MkdirAll(filepath.Dir(stuck), 0o700), syscall.Mkfifo(stuck, 0o600)))
	m := newMachine(t, folderAddress(dir), "")
	m.team.pace.readPatience = 50 * time.Millisecond
	m.fetch("key")
	m.said("does not answer")
}

func TestCredentialHelper(t *testing.T) {
	var signed string
	serve(t, func(w http.ResponseWriter, r *http.Request) {
		signed = r.Header.Get("Authorization")
		w.WriteHeader(http.StatusNotFound)
	})
	unsetenv(t, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
	helper := filepath.Join(t.TempDir(), "helper")
	testenv.Must(t, os.WriteFile(os.Getenv("AWS_CONFIG_FILE"), []byte("[default]\ncredential_process = sh "+helper+"\n"), 0o600))
	protocol, client, err := os.Pipe()
	testenv.Must(t, err)
	fmt.Fprintln(client, "a request")
	client.Close()
	defer func(usual *os.File) { os.Stdin = usual }(os.Stdin)
	os.Stdin = protocol

	output := fmt.Sprintf(`{"Version": 1, "AccessKeyId": %q, "SecretAccessKey": %q}`, accessKey, secretKey)
	for printed, phrase := range map[string]string{output: "", output + " and more": "gave no credentials"} {
		testenv.Must(t, os.WriteFile(helper, []byte("read -r _; echo '"+printed+"'"), 0o600))
		m := newMachine(t, "s3://team", "")
		m.fetch("key")
		m.said(phrase)
	}
	if left, _ := io.ReadAll(protocol); string(left) != "a request\n" || !strings.Contains(signed, accessKey) {
		t.Errorf("the helper left %q of our input, and the request was signed %q", left, signed)
	}
}
