package transcript_test

import (
	"io"
	"strconv"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// BenchmarkDossiers works on 1,000 copies of the recorded dossiers, under made-up names.
func BenchmarkDossiers(b *testing.B) {
	var recorded, copies []*transcript.Exchange
	for entry, err := range transcript.Entries(nil, nil) {
		if testenv.Must(b, err); entry.Exchange != nil && entry.Exchange.Operation == ops.AnalyzeFunction && entry.Exchange.Err == nil {
			recorded = append(recorded, entry.Exchange)
		}
	}
	for i := range 1000 {
		e := *recorded[i%len(recorded)]
		e.Parameters = e.Parameters.With("procedure", canon.Quote(strconv.Itoa(i)))
		copies = append(copies, &e)
	}
	content := text(b, header("app"), copies...)
	paths := []string{file(b, content)}
	set := load(b, paths...)
	drain := func(filter transcript.Filter) {
		for _, err := range transcript.Entries(paths, filter) {
			testenv.Must(b, err)
		}
	}
	for _, c := range []struct {
		name string
		run  func()
	}{
		{"read", func() { drain(nil) }},
		{"pass-over", func() { drain(func(*transcript.Header) bool { return false }) }},
		{"write", func() { testenv.Must(b, set.Write(io.Discard)) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				c.run()
			}
		})
	}
}

// BenchmarkBuiltIn is what `--provider replay` adds to a command on the fixture with the most answers.
func BenchmarkBuiltIn(b *testing.B) {
	fixture, err := target.Open(testenv.Fixture(b, "ledger-arm64-O1"), target.Options{})
	testenv.Must(b, err)
	b.ReportAllocs()
	for b.Loop() {
		_, err := transcript.LoadTarget(nil, fixture.SHA256)
		testenv.Must(b, err)
	}
}
