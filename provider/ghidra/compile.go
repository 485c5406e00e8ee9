package ghidra

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rea-conform/rea/core/fault"
)

//go:embed bridge/*.java
var bridgeSources embed.FS

func bridgeFiles() []string {
	names, _ := fs.Glob(bridgeSources, "bridge/*.java")
	return names
}

var bridgeDigest = sync.OnceValue(func() string {
	sum, buffer := sha256.New(), make([]byte, 4<<10) // every command comes here, and ReadFile would copy each file
	for _, name := range bridgeFiles() {
		source, _ := bridgeSources.Open(name)
		_, _ = io.CopyBuffer(sum, source, buffer)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
})

// compile builds the bridge with the user's JDK against the user's Ghidra, and returns it as a jar.
func (s *setup) compile(ctx context.Context, classPath []string, folder scratch) ([]byte, error) {
	dir := filepath.Join(string(folder), "build")
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, bridgeSources); err != nil {
		return nil, fault.File("write to", tempDir(s.env), err)
	}
	javac := exec.CommandContext(ctx, s.java.tool("javac"), append([]string{
		"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-XX:-UsePerfData",
		"-XDstringConcat=inline", // the default costs start-up time at every call site
		"-proc:none", "-implicit:none", "-nowarn", "-encoding", "UTF-8", "-d", "classes",
	}, bridgeFiles()...)...)
	javac.Dir, javac.Env, javac.WaitDelay = dir, s.javaEnvironment(classPath, folder), time.Second
	if output, err := javac.CombinedOutput(); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		first, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
		message := fmt.Sprintf("The bridge does not compile against Ghidra %s with JDK %s (%v): %s", s.version(), s.java.version, err, first)
		return nil, cmp.Or(shortage(string(output), "compiling the bridge"), accident(message, string(output)))
	}
	order := strings.Join(archivableOrder(classPath), listSeparator)
	if err := os.WriteFile(filepath.Join(dir, "classes", classPathEntry), []byte(order), 0o600); err != nil {
		return nil, fault.File("write to", tempDir(s.env), err)
	}
	var jar bytes.Buffer
	packer := zip.NewWriter(&jar)
	if err := packer.AddFS(os.DirFS(filepath.Join(dir, "classes"))); err != nil {
		return nil, err
	}
	err := packer.Close()
	return jar.Bytes(), err
}

// classPathEntry is the file in the bridge's jar that holds the class path to run it on.
const classPathEntry = "class-path"

func readFromJar(jar, name string) string {
	archive, err := zip.OpenReader(jar)
	if err != nil {
		return ""
	}
	defer archive.Close()
	text, _ := fs.ReadFile(archive, name)
	return string(text)
}

// archivableOrder moves each jar that another's manifest names in front of that one.
// Otherwise Java 21 writes a class-data archive that it then refuses to use.
func archivableOrder(classPath []string) []string {
	var ordered []string
	visited := map[string]bool{}
	var visit func(jar string)
	visit = func(jar string) {
		if visited[jar] || !slices.Contains(classPath, jar) {
			return
		}
		visited[jar] = true
		manifest := strings.NewReplacer("\r\n ", "", "\n ", "").Replace(readFromJar(jar, "META-INF/MANIFEST.MF"))
		for line := range strings.Lines(manifest) {
			if names, ok := strings.CutPrefix(line, "Class-Path:"); ok {
				for name := range strings.FieldsSeq(names) {
					visit(filepath.Join(filepath.Dir(jar), name))
				}
			}
		}
		ordered = append(ordered, jar)
	}
	for _, jar := range classPath {
		visit(jar)
	}
	return ordered
}
