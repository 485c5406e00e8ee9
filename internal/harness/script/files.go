package script

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/snapshot"
)

func (s *state) mode(args []string) {
	info, err := os.Stat(s.MkAbs(args[0]))
	s.Check(err)
	if got := fmt.Sprintf("%04o", info.Mode().Perm()); got != args[1] {
		s.Fatalf("%s has mode %s, want %s", args[0], got, args[1])
	}
}

// holds asserts all that a folder holds, hidden files included.
func (s *state) holds(args []string) {
	entries, err := os.ReadDir(s.MkAbs(args[0]))
	s.Check(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if want := slices.Sorted(slices.Values(args[1:])); !slices.Equal(names, want) {
		s.Fatalf("%s holds %q, want %q", args[0], names, want)
	}
}

// resave rewrites a file as editors and shells do.
func (s *state) resave(args []string) {
	text := []byte(s.ReadFile(args[0]))
	for _, way := range args[1:] {
		var err error
		switch way {
		case "indent":
			var value canon.Value
			value, err = canon.Parse(text)
			text = append(value.Indent(), '\n')
		case "crlf":
			text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
		case "bom":
			text, err = unicode.UTF8BOM.NewEncoder().Bytes(text)
		case "utf16":
			text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
		default:
			s.Fatalf("there is no way to save a file called %s", way)
		}
		s.Check(err)
	}
	s.write(args[0], text)
}

// pad fills a snapshot file up to a number of entries. The filler is labelled,
// and answers an operation that no provider has.
func (s *state) pad(args []string) {
	path, total := s.MkAbs(args[0]), s.number(args[1])
	original, err := snapshot.Read(path)
	s.Check(err)
	if len(original.Entries()) == 0 {
		s.Fatalf("%s has no entry to take the subject from", args[0])
	}
	var table snapshot.Table
	var ledger evidence.Ledger
	table.Import(original)
	binding := original.Binding()
	for i := range min(total, snapshot.MaxEntries) - table.Len() {
		query := snapshot.Query{Target: original.Target(), Binding: binding, Operation: "filler", Parameters: fmt.Appendf(nil, `{"n":%d}`, i)}
		filler := evidence.Seal(evidence.Record{
			Subject: original.Entries()[0].Record.Subject, Provider: binding.Provider, Profile: &binding.Profile,
			Operation: query.Operation, Parameters: query.Parameters, Confidence: evidence.Observed,
			Answer: evidence.Answer{Limitations: []string{"Filler made by a script."}},
		})
		ledger.Add(filler)
		table.Store(query.ID(), filler)
	}
	padded, err := table.Export(original.Target(), binding.Profile, ledger.Bundle(), original.Bundle())
	s.Check(err)
	if table.Len() != total {
		s.Fatalf("%s can only be given %d entries", args[0], table.Len())
	}
	s.write(args[0], canon.Join(padded))
}
