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

type fakeClient struct{ out io.Writer }

func (c fakeClient) notify(method, params string) {
	fmt.Fprintf(c.out, `{"jsonrpc":"2.0","method":%q,"params":%s}`+"\n", method, params)
}

func (c fakeClient) respond(id, member, value string) {
	fmt.Fprintf(c.out, `{"jsonrpc":"2.0","id":%s,%q:%s}`+"\n", id, member, value)
}

func fakeError(code int, reason, message string) string {
	return fmt.Sprintf(`{"code":%d,"message":%q,"data":{"reason":%q}}`, code, message, reason)
}

func (b *fakeBridge) serve(in io.Reader, out io.Writer) {
	b.clients.Add(1)
	c := fakeClient{out}
	c.notify("progress", `{"phase":"analysis","text":"Stack"}`)
	go func() {
		<-b.ready
		c.notify("ready", canon.MustMarshal(b.state).String())
	}()
	go func() {
		for range time.Tick(10 * time.Millisecond) {
			c.notify("alive", `{"heap_bytes":1000}`)
		}
	}()
	held := map[string]bool{}
	for lines := bufio.NewScanner(in); lines.Scan(); {
		request, err := canon.Parse(lines.Bytes())
		if err != nil || request.Get("jsonrpc").Text() != "2.0" {
			panic("not JSON-RPC: " + lines.Text())
		}
		id, params := request.Get("id").String(), request.Get("params")
		switch request.Get("method").Text() {
		case "open":
			go b.open(params.Get("file").Text(), c)
		case "stop":
			os.Exit(0)
		case "cancel":
			if id := params.Get("id").String(); held[id] {
				fakeRecord("cancel")
				c.respond(id, "error", fakeError(-32603, "cancelled", "cancelled"))
			}
		default:
			if entries := params.Get("annotation_entries"); params.Get("annotations") != nil && entries == nil {
				c.respond(id, "error", fakeError(codeRefused, "unknown_annotations", "send them"))
			} else if question := params.Get("procedure").Text(); question == "edits" {
				c.respond(id, "result", fmt.Sprintf(`"%d"`, len(entries.Elements())))
			} else if question == "hold" {
				held[id] = true
				fakeRecord("hold")
			} else {
				b.answer(id, question, c)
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

func (b *fakeBridge) open(file string, c fakeClient) {
	switch b.mode {
	case "gated":
		fakeRecord("gate")
		_, _ = os.ReadFile(filepath.Join(b.home, "gate")) // a named pipe, which the test opens
	case "throws":
		c.notify("fatal", fakeError(-32603, "exception", "java.lang.IllegalStateException: no modules"))
		return // and stays alive, as a JVM with a non-daemon thread does
	case "dies":
		b.dieLeavingChild()
	case "no-memory":
		fmt.Fprintln(os.Stderr, "Terminating due to java.lang.OutOfMemoryError: Java heap space")
		os.Exit(3)
	case "no-space":
		c.notify("fatal", fakeError(-32603, "exception", "java.io.IOException: No space left on device"))
		return
	case "no-restore":
		if file == "" {
			c.notify("fatal", fakeError(-32603, "exception", "java.io.IOException: Unrecognized file format"))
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

func (b *fakeBridge) answer(id, question string, c fakeClient) {
	switch question {
	case "die":
		os.Exit(9)
	case "refuse":
		c.respond(id, "error", fakeError(codeRefused, "not_found", "No function is named refuse."))
	case "throw":
		c.respond(id, "error", fakeError(-32603, "exception", "java.lang.NullPointerException"))
	case "garble":
		c.respond(id, "result", `{"unfinished`)
	case "repeat":
		c.respond(id, "result", `{"a":1,"a":2}`)
	case "null":
		c.respond(id, "result", "null")
	case "noise":
		fmt.Println("Picked up some option: 7")
		c.respond(id, "result", `"noise"`)
	case "grow":
		b.ballast = bytes.Repeat([]byte{1}, fakeGrowth)
		c.respond(id, "result", `"grown"`)
	case "pid":
		c.respond(id, "result", fmt.Sprintf(`"%d"`, os.Getpid()))
	case "program":
		c.respond(id, "result", canon.Quote(b.program).String())
	default:
		c.respond(id, "result", canon.Quote(question).String())
	}
}
