//go:build unix

package ghidra

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rea-conform/rea/core/canon"
)

// The test binary stands in for java and javac when it is run under those names. Its "analysis"
// copies the target to the database. Files in the fake JDK's folder steer it and record what it did.

type fakeBridge struct {
	home    string
	mode    string
	worker  bool
	clients atomic.Int32
	edits   atomic.Int32
	program string
	ready   chan struct{}
	state   readiness
	ballast []byte
}

const fakeGrowth = 32 << 20

func fakeHome() string { return filepath.Dir(filepath.Dir(os.Args[0])) }

func fakeRecord(event string) {
	if log, err := os.OpenFile(filepath.Join(fakeHome(), "events"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		fmt.Fprintln(log, event)
		log.Close()
	}
}

func fakeMode() string {
	mode, _ := os.ReadFile(filepath.Join(fakeHome(), "mode"))
	return string(mode)
}

func fakeJavac() {
	fakeRecord("compile")
	if fakeMode() == "no-compile" {
		fmt.Println("bridge/Main.java:1: error: cannot find symbol")
		os.Exit(1)
	}
	_ = os.Mkdir("classes", 0o700)
	_ = os.WriteFile("classes/Main.class", []byte("code"), 0o600)
}

func fakeJava() {
	signal.Ignore(syscall.SIGPIPE) // as a JVM does
	b := &fakeBridge{home: fakeHome(), mode: fakeMode(), ready: make(chan struct{})}
	b.worker = os.Args[len(os.Args)-1] != "rea.bridge.Main"
	_ = os.WriteFile(filepath.Join(b.home, "command"), []byte(strings.Join(append(os.Args[1:], os.Environ()...), "\n")), 0o600)
	if b.worker {
		listener, err := net.Listen("unix", "socket")
		if err != nil {
			panic(err)
		}
		go func() {
			for {
				if connection, err := listener.Accept(); err == nil {
					go b.serve(connection, connection)
				}
			}
		}()
	}
	b.serve(os.Stdin, os.Stdout)
	select {}
}

func (b *fakeBridge) serve(in io.Reader, out io.Writer) {
	b.clients.Add(1)
	send := func(kind, id, body string) { fmt.Fprintf(out, "%s %s %s\n", kind, id, body) }
	send("progress", "0", `{"phase":"analysis","text":"Stack"}`)
	go func() {
		<-b.ready
		send("ready", "0", canon.MustMarshal(b.state).String())
	}()
	go func() {
		for range time.Tick(10 * time.Millisecond) {
			send("alive", "0", "null")
		}
	}()
	var held sync.Map
	for lines := bufio.NewScanner(in); lines.Scan(); {
		parts := strings.SplitN(lines.Text(), " ", 3)
		kind, id, body := parts[0], parts[1], canon.Value(parts[2])
		switch kind {
		case "open":
			go b.open(body.Get("file").Text(), send)
		case "stop":
			os.Exit(0)
		case "cancel":
			if _, ok := held.LoadAndDelete(id); ok {
				fakeRecord("cancel")
				send("failure", id, `{"code":"cancelled","message":"cancelled"}`)
			}
		case "set_address_name":
			b.edits.Add(1)
			send("result", id, "true")
		default:
			if question := body.Get("procedure").Text(); question == "hold" {
				held.Store(id, true)
				fakeRecord("hold")
			} else {
				b.answer(id, question, send)
			}
		}
	}
	if b.clients.Add(-1) == 0 {
		registration, _ := os.ReadFile(os.Args[len(os.Args)-1])
		if here, _ := os.Getwd(); !b.worker || !isClosed(b.ready) || filepath.Base(string(registration)) != filepath.Base(here) {
			os.Exit(0)
		}
	}
}

func (b *fakeBridge) open(file string, send func(kind, id, body string)) {
	switch b.mode {
	case "gated":
		fakeRecord("gate")
		_, _ = os.ReadFile(filepath.Join(b.home, "gate")) // a named pipe, which the test opens
	case "throws":
		send("fatal", "0", `{"code":"exception","message":"java.lang.IllegalStateException: no modules"}`)
		return // and stays alive, as a JVM with a non-daemon thread does
	case "dies":
		b.dieLeavingChild()
	case "no-memory":
		fmt.Fprintln(os.Stderr, "Terminating due to java.lang.OutOfMemoryError: Java heap space")
		os.Exit(3)
	case "no-space":
		send("fatal", "0", `{"code":"exception","message":"java.io.IOException: No space left on device"}`)
		return
	case "no-restore":
		if file == "" {
			send("fatal", "0", `{"code":"exception","message":"java.io.IOException: Unrecognized file format"}`)
			return
		}
	case "analyzer-crash":
		b.state.Gaps = gaps{Crashed: []string{"Stack"}, Unfinished: []string{"Switch"}}
	}
	if b.state.Analyzed = file != ""; b.state.Analyzed {
		fakeRecord("analyze")
		_ = os.Rename(file, "program.db")
	} else {
		fakeRecord("restore")
	}
	database, _ := os.ReadFile("program.db")
	b.program = canon.SHA256(database)
	close(b.ready)
}

// dieLeavingChild exits while a child in another process group holds standard output open.
func (b *fakeBridge) dieLeavingChild() {
	child := exec.Command("/bin/cat", filepath.Join(b.home, "gate"))
	child.ExtraFiles, child.SysProcAttr = []*os.File{os.Stdout}, &syscall.SysProcAttr{Setpgid: true}
	_ = child.Start()
	fmt.Fprintln(os.Stderr, "A fatal error has been detected by the Java Runtime Environment")
	os.Exit(134)
}

func (b *fakeBridge) answer(id, question string, send func(kind, id, body string)) {
	switch question {
	case "die":
		os.Exit(9)
	case "refuse":
		send("refusal", id, `{"code":"not_found","message":"No function is named refuse."}`)
	case "throw":
		send("failure", id, `{"code":"exception","message":"java.lang.NullPointerException"}`)
	case "garble":
		send("result", id, `{"unfinished`)
	case "noise":
		fmt.Println("Picked up some option: 7")
		send("result", id, `"noise"`)
	case "grow":
		b.ballast = bytes.Repeat([]byte{1}, fakeGrowth)
		send("result", id, `"grown"`)
	case "edits":
		send("result", id, fmt.Sprintf(`"%d"`, b.edits.Load()))
	case "pid":
		send("result", id, fmt.Sprintf(`"%d"`, os.Getpid()))
	case "program":
		send("result", id, canon.Quote(b.program).String())
	default:
		send("result", id, canon.Quote(question).String())
	}
}
