package target

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/testenv"
)

var headerFixtures = map[string]string{
	"ledger-arm64-O1": "mach-o arm64", "ledger-x86_64": "elf x86_64", "ledger-x86_64.exe": "pe x86_64 application", "seh-x86.exe": "pe x86 application",
	"ledger-mips": "elf mips", "ledger-powerpc": "elf powerpc", "ledger-riscv64": "elf riscv",
}

func read(t testing.TB, name string) []byte {
	return []byte(testenv.Content(t, testenv.Fixture(t, name)))
}

func write(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "binary")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestDetectsFormatsAndTheirTruncation(t *testing.T) {
	for name, want := range headerFixtures {
		got, err := Open(testenv.Fixture(t, name), Options{})
		if described := strings.TrimSpace(got.Format + " " + got.Architecture + " " + got.Role); err != nil || described != want || got.Damage.Notes != nil {
			t.Errorf("%s is %q, %v; want %q", name, described, err, want)
		}
		content := read(t, name)
		for _, size := range []int{10, 100, len(content) / 4} {
			if _, err := Open(write(t, content[:size]), Options{}); !fault.Is(err, fault.UnsupportedTarget) || !strings.Contains(err.Error(), "truncated") {
				t.Errorf("%s cut to %d bytes: %v", name, size, err)
			}
		}
	}
}

func TestEachSliceIsItsOwnTarget(t *testing.T) {
	path := testenv.Fixture(t, "ledger-universal")
	arm, err := Open(path, Options{Architecture: ARM64})
	if err != nil {
		t.Fatal(err)
	}
	intel, err := Open(path, Options{Architecture: AMD64})
	if err != nil || intel.SHA256 != arm.SHA256 || intel.Identity == arm.Identity || strings.Join(arm.Architectures, " ") != "arm64 x86_64" {
		t.Fatalf("%+v and %+v, %v", arm, intel, err)
	}
	var image bytes.Buffer
	if err := arm.CopyTo(&image); err != nil || !bytes.Equal(image.Bytes(), read(t, "ledger-arm64-O1")) {
		t.Errorf("the arm64 slice is not the thin binary: %v", err)
	}
	if _, err := Open(path, Options{Architecture: X86}); !fault.Is(err, fault.InvalidRequest) || !strings.Contains(err.Error(), "arm64, x86_64") {
		t.Errorf("a missing slice: %v", err)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	raw := func(architecture, entry string) Options {
		return Options{Format: Raw, Architecture: architecture, EntryPoint: entry}
	}
	image := write(t, make([]byte, 64))
	for _, c := range []struct {
		path    string
		options Options
		code    fault.Code
		want    string
	}{
		{image + "-missing", Options{}, fault.TargetUnavailable, "Cannot read the target"},
		{t.TempDir(), Options{}, fault.TargetUnavailable, "not a regular file"},
		{os.DevNull, Options{}, fault.TargetUnavailable, "not a regular file"},
		{write(t, nil), Options{}, fault.UnsupportedTarget, "is empty"},
		{write(t, []byte("#!/bin/sh\n")), Options{}, fault.UnsupportedTarget, "script"},
		{write(t, []byte("\xca\xfe\xba\xbe\x00\x00\x00\x41")), Options{}, fault.UnsupportedTarget, "Java class"},
		{image, Options{}, fault.UnsupportedTarget, "not an ELF, Mach-O or PE"},
		{image, Options{EntryPoint: "0x0"}, fault.InvalidRequest, "only for the format raw-binary"},
		{image, raw("z80", "0x0"), fault.InvalidRequest, "needs an architecture"},
		{image, raw(ARM, "8000"), fault.InvalidRequest, "needs an entry point"},
		{image, raw(ARM, "0x8002"), fault.InvalidRequest, "multiple of 4"},
		{image, raw(MOS6502, "0xffc1"), fault.InvalidRequest, "do not fit"},
		{testenv.Fixture(t, "ledger-x86_64"), Options{Architecture: ARM}, fault.InvalidRequest, "holds x86_64 code"},
		{"sha256:abc", Options{}, fault.InvalidRequest, "64 hex digits"},
	} {
		_, err := Open(c.path, c.options)
		if !fault.Is(err, c.code) || !strings.Contains(err.Error(), c.want) || fault.From(err).Remediation.Action == "" {
			t.Errorf("%s %+v: %v; want %s with %q and a remedy", c.path, c.options, err, c.code, c.want)
		}
	}
	if got, err := Open(image, raw(MOS6502, "0X00FFC0")); err != nil || got.EntryPoint != "0xffc0" {
		t.Errorf("an image that just fits: %+v, %v", got, err)
	}
}

func TestRebuiltFileIsNeverCopiedAsTheOpenedOne(t *testing.T) {
	content := read(t, "ledger-x86_64")
	for _, rebuilt := range [][]byte{append(bytes.Clone(content), 0), content[:len(content)-1], bytes.ToUpper(content)} {
		path := write(t, content)
		opened, err := Open(path, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, rebuilt, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := opened.CopyTo(io.Discard); !fault.Is(err, fault.ArtifactChanged) {
			t.Errorf("rebuilt with %d bytes: %v", len(rebuilt), err)
		}
	}
}

func FuzzDetect(f *testing.F) {
	for name := range headerFixtures {
		f.Add(read(f, name))
	}
	f.Add(read(f, "ledger-universal"))
	f.Fuzz(func(t *testing.T, content []byte) {
		size := int64(len(content))
		got := Target{Size: size}
		if got.detect(io.NewSectionReader(bytes.NewReader(content), 0, size)) == nil && (got.Architecture == "" || got.Offset+got.Size > size) {
			t.Fatalf("accepted as %+v", got)
		}
	})
}
