//go:build unix

package ghidra

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "java":
		fakeJava()
	case "javac":
		fakeJavac()
	case "parent":
		askAsParent(os.Args[1], os.Args[2] == "worker")
	default:
		m.Run()
	}
}

// askAsParent is a command that a test can kill. It prints each phase of the import.
func askAsParent(path string, workers bool) {
	st, _ := store.Open(os.Getenv, nil)
	t, err := target.Open(path, target.Options{})
	if err != nil {
		panic(err)
	}
	a, err := New(Options{Store: st, Workers: workers}).Bind(t)
	if err != nil {
		panic(err)
	}
	ctx := session.WithProgress(context.Background(), func(phase, _ string) { fmt.Println(phase) })
	fmt.Println(a.Call(ctx, session.Request{Operation: ops.ListDocuments}))
}

// world is a machine of a test's own: its variables, folders and store.
type world struct {
	t      *testing.T
	dir    string
	vars   map[string]string
	store  *store.Store
	bridge string // if set, it stands for the bridge of another release

	mu       sync.Mutex
	warnings []string
}

func emptyWorld(t *testing.T) *world {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testenv.Must(t, err)
	w := &world{t: t, dir: dir, vars: map[string]string{"HOME": filepath.Join(dir, "home")}}
	w.useFolders("cache", "tmp")
	return w
}

func (w *world) useFolders(cache, temporary string) {
	w.vars["REA_CACHE_DIR"], w.vars["TMPDIR"] = w.path(cache), w.path(temporary)
	testenv.Must(w.t, os.MkdirAll(w.vars["TMPDIR"], 0o700))
	st, err := store.Open(w.getenv, func(message string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.warnings = append(w.warnings, message)
	})
	testenv.Must(w.t, err)
	w.store = st
	w.t.Cleanup(func() {
		if _, err := StopWorkers(context.Background(), st, w.getenv); err != nil {
			w.t.Error(err)
		}
	})
}

// fakeWorld has a fake Ghidra and a fake JDK.
func fakeWorld(t *testing.T) *world {
	t.Parallel()
	w := emptyWorld(t)
	w.vars["GHIDRA_INSTALL_DIR"], w.vars["JAVA_HOME"] = w.installGhidra("ghidra", "12.1.4"), w.installJava("jdk", "21.0.1", "java", "javac")
	testenv.Must(t, syscall.Mkfifo(w.path("jdk/gate"), 0o600))
	return w
}

func (w *world) getenv(name string) string   { return w.vars[name] }
func (w *world) path(relative string) string { return filepath.Join(w.dir, relative) }

func (w *world) write(relative, content string) string {
	path := w.path(relative)
	testenv.Must(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	testenv.Must(w.t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

func fakeDecompiler(dir string) string {
	return dir + "/Ghidra/Features/Decompiler/os/" + platforms()[0] + "/decompile"
}

func (w *world) installGhidra(dir, version string) string {
	w.write(dir+"/Ghidra/application.properties", "application.version="+version+"\r\napplication.release.name=PUBLIC\r\napplication.java.min=21\r\napplication.java.max=\r\n")
	w.write(dir+"/support/launch.properties", "#VMARGS=-Dcommented\nJAVA_HOME_OVERRIDE=\nVMARGS=-Duser.language=en\nVMARGS=-Xshare:off\nVMARGS=-Dhome=${HOME}\nVMARGS_WINDOWS=-Dwindows\n")
	for _, file := range []string{"ghidraRun", "Ghidra/Framework/Utility/lib/Utility.jar", "Ghidra/Framework/Utility/Module.manifest",
		"Ghidra/Features/Base/lib/Base.jar", "Ghidra/Features/Base/Module.manifest", "Ghidra/Processors/x86/data/languages/x86.slaspec"} {
		w.write(dir+"/"+file, "")
	}
	w.write(fakeDecompiler(dir), "")
	return w.path(dir)
}

func (w *world) installJava(dir, version string, tools ...string) string {
	w.write(dir+"/release", fmt.Sprintf("JAVA_VERSION=%q\n", version))
	testenv.Must(w.t, os.MkdirAll(w.path(dir+"/bin"), 0o700))
	for _, tool := range tools {
		w.linkSelf(dir + "/bin/" + tool)
	}
	return w.path(dir)
}

func (w *world) linkSelf(relative string) string {
	self, err := os.Executable()
	testenv.Must(w.t, err)
	testenv.Must(w.t, os.Symlink(self, w.path(relative)))
	return w.path(relative)
}

// use is how much a provider keeps.
type use int

const (
	ephemeral use = iota
	stored
	withWorkers
)

func (w *world) provider(u use) *Provider {
	options := Options{Getenv: w.getenv, Workers: u == withWorkers}
	if u != ephemeral {
		options.Store = w.store
	}
	p := New(options)
	p.usualGhidra, p.usualJava = below(w.dir, "usual/ghidra*"), below(w.dir, "usual/jdk*")
	if w.bridge != "" {
		p.survey().setup.bridge = func() string { return w.bridge }
	}
	return p
}

// image writes a raw image and opens it.
func (w *world) image(relative, content string) target.Target {
	t, err := target.Open(w.write(relative, content), target.Options{Format: target.Raw, Architecture: target.AMD64, EntryPoint: "0x1000"})
	testenv.Must(w.t, err)
	return t
}

func (w *world) bind(u use, t target.Target) session.Analysis {
	a, err := w.provider(u).Bind(t)
	testenv.Must(w.t, err)
	w.t.Cleanup(func() { testenv.Must(w.t, a.Close()) })
	return a
}

// command asks one question and closes, as a run of the CLI does.
func (w *world) command(u use, t target.Target, question string) string {
	w.t.Helper()
	a := w.bind(u, t)
	text := mustAsk(w.t, a, question)
	testenv.Must(w.t, a.Close())
	return text
}

func askAbout(ctx context.Context, a session.Analysis, procedure string) (session.Answer, error) {
	return a.Call(ctx, session.Request{Operation: ops.ProcedureAddress, Parameters: canon.Value("{}").With("procedure", canon.Quote(procedure))})
}

func mustAsk(t *testing.T, a session.Analysis, procedure string) string {
	t.Helper()
	reply, err := askAbout(t.Context(), a, procedure)
	testenv.Must(t, err)
	return reply.Result.Text()
}

// askLater returns where the outcome of a question will arrive.
func askLater(ctx context.Context, a session.Analysis, procedure string) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		_, err := askAbout(ctx, a, procedure)
		outcome <- err
	}()
	return outcome
}

// whenPhase returns a context, and a channel that is closed once a call under it reports the phase.
func whenPhase(ctx context.Context, phase string) (context.Context, <-chan struct{}) {
	reached := make(chan struct{})
	once := sync.OnceFunc(func() { close(reached) })
	return session.WithProgress(ctx, func(now, _ string) {
		if now == phase {
			once()
		}
	}), reached
}

func (w *world) mode(mode string) { w.write("jdk/mode", mode) }
func (w *world) openGate()        { testenv.Must(w.t, os.WriteFile(w.path("jdk/gate"), nil, 0)) }

// count returns how often the fake JDK has done something.
func (w *world) count(event string) int {
	events, _ := os.ReadFile(w.path("jdk/events"))
	return strings.Count(string(events), event+"\n")
}

func (w *world) expect(event string, want int) {
	w.t.Helper()
	if got := w.count(event); got != want {
		w.t.Errorf("%s happened %d times, want %d", event, got, want)
	}
}

func (w *world) scratches() []string { return glob(below(w.vars["TMPDIR"], "*")) }

// files returns the regular files below a folder.
func files(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func pidOf(t *testing.T, a session.Analysis) int {
	pid, err := strconv.Atoi(mustAsk(t, a, "pid"))
	testenv.Must(t, err)
	return pid
}

// gone reports whether a child of this process has ended and been waited for.
func gone(pid int) bool { return syscall.Kill(pid, 0) != nil }

// eventually waits for something that another process does, and gives no sign of.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw that %s", what)
		}
	}
}

func wantFault(t *testing.T, err error, code fault.Code, phrases ...string) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("got %v, want an error with the code %s", err, code)
	}
	e := fault.From(err)
	for _, phrase := range phrases {
		if text := e.Message + " " + e.Remediation.Action; !strings.Contains(text, phrase) {
			t.Errorf("%q does not say %q", text, phrase)
		}
	}
}
