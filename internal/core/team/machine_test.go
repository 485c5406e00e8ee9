package team

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/testenv"
)

const (
	accessKey = "WRITERKEYID"
	secretKey = "the-writers-secret"
)

// useService replaces all of the user's AWS settings with those of a service on loopback.
func useService(t *testing.T, endpoint string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			unsetenv(t, name)
		}
	}
	dir := t.TempDir()
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(dir, "config"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(dir, "credentials"))
	t.Setenv("AWS_ENDPOINT_URL", endpoint)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", endpoint) // so that not even a faulty client leaves loopback
	t.Setenv("AWS_ACCESS_KEY_ID", accessKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", secretKey)
}

func unsetenv(t *testing.T, names ...string) {
	for _, name := range names {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
}

// serve makes a handler the S3 service, and returns its URL.
func serve(t *testing.T, handler http.HandlerFunc) string {
	ended, end := context.WithCancel(context.Background())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler(w, r.WithContext(ended)) }))
	t.Cleanup(server.Close)
	t.Cleanup(end)
	useService(t, server.URL)
	return server.URL
}

func folderAddress(dir string) string { return "file://" + path.Join("/", filepath.ToSlash(dir)) }

// machine is a cache folder of its own, in front of a team store.
type machine struct {
	*store.Store
	t     *testing.T
	team  *Store
	lines []string
}

// newMachine returns one so patient that no load on the real one can fail a test.
func newMachine(t *testing.T, address, write string) *machine {
	m := &machine{t: t}
	settings := map[string]string{Variable: address, WriteVariable: write, "REA_CACHE_DIR": t.TempDir(), "REA_CACHE_MAX_MB": "16"}
	getenv, warn := func(name string) string { return settings[name] }, func(line string) { m.lines = append(m.lines, line) }
	var err error
	m.team, err = Open(getenv, warn)
	testenv.Must(t, err)
	m.team.pace.readPatience, m.team.pace.writePatience = time.Minute, time.Minute
	m.Store, err = store.Open(getenv, warn)
	testenv.Must(t, err)
	m.Join(m.team)
	return m
}

func (m *machine) share(key string, content []byte) bool {
	m.Put(store.Programs, key, bytes.NewReader(content))
	return m.Share(m.t.Context(), store.Programs, key)
}

// fetch returns nil for a miss.
func (m *machine) fetch(key string) []byte {
	var content bytes.Buffer
	if !m.Fetch(m.t.Context(), store.Programs, key) {
		return nil
	}
	if !m.Get(store.Programs, key, &content) {
		m.t.Error("a damaged item reached the local store")
	}
	return content.Bytes()
}

// said checks that the user was told one line with the phrase, or nothing if that is empty, and no secret.
func (m *machine) said(phrase string, secrets ...string) {
	m.t.Helper()
	if phrase == "" && len(m.lines) > 0 || phrase != "" && (len(m.lines) != 1 || !strings.Contains(m.lines[0], phrase)) {
		m.t.Errorf("the user was told %q, want %q", m.lines, phrase)
	}
	written := strings.Join(m.lines, "\n")
	_ = filepath.WalkDir(m.Dir(), func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		written += string(content)
		return nil
	})
	for _, secret := range append(secrets, accessKey, secretKey) {
		if strings.Contains(written, secret) {
			m.t.Errorf("%q is in a message or a file: %q", secret, m.lines)
		}
	}
}

func programObject(key string) string {
	name := store.Name(key)
	return path.Join(store.TeamFolder(), "programs", name[:2], name)
}

// object and replace go round the checks, as damage does.
func (m *machine) object(name string) []byte {
	var content bytes.Buffer
	if !m.team.Download(m.t.Context(), name, &content, 1<<30) {
		m.t.Fatalf("there is no object %s: %q", name, m.lines)
	}
	return content.Bytes()
}

func (m *machine) replace(name string, content []byte) {
	if !m.team.Upload(m.t.Context(), name, section(content)) {
		m.t.Fatalf("cannot replace %s: %q", name, m.lines)
	}
}

func section(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

// noise does not compress.
func noise(seed byte, size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(content)
	return content
}
