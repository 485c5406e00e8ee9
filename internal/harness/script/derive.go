package script

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/fixtures"
	"github.com/rea-conform/rea/provider/replay/transcript"
	"github.com/rea-conform/rea/testdata/transcripts"
)

// derive feeds the replay provider a fixture's recording under a changed header.
func (s *state) derive(args []string) {
	s.mustNeed("traits")
	original := s.recordingOf(args[0])
	var header transcript.Header
	s.Check(s.edited(canon.MustMarshal(original.Header), args[1:]).Decode(&header))
	header.Profile = profile.New(header.Profile.Provider, header.Profile.Parameters)
	header.Derived = fmt.Sprintf("Changed by the script %s: derive %s.", s.Name(), strings.Join(args, " "))
	s.derived = &transcript.Section{Header: header}
	for _, e := range original.Exchanges() {
		if e.Workflow == nil { // a composed answer names the profile that it was made under
			s.derived.Put(e)
		}
	}
	s.feedDerived()
}

// recordingOf takes a fixture's name or, for a recording that is kept under an older profile, FIXTURE@DIGEST.
func (s *state) recordingOf(name string) *transcript.Section {
	fixture, _, kept := strings.Cut(name, "@")
	var paths []string
	if kept {
		text, err := fs.ReadFile(transcripts.Kept, "kept/"+name+".jsonl")
		s.Check(err)
		s.write(name+".jsonl", text)
		paths = []string{s.MkAbs(name + ".jsonl")}
	}
	binary, err := fs.ReadFile(fixtures.FS, fixture)
	s.Check(err)
	set, err := transcript.LoadTarget(paths, canon.SHA256(binary))
	s.Check(err)
	sections := set.Sections()
	if len(sections) != 1 {
		s.Fatalf("%s has %d built-in recordings, and derive needs one", fixture, len(sections))
	}
	return sections[0]
}

// invent adds an answer that no provider gave. With a count, the result is that many times an array's elements.
func (s *state) invent(args []string) {
	if s.derived == nil {
		s.Fatalf("there is no derived recording to add to")
	}
	result := s.value(args[2])
	if len(args) == 4 && result.IsString() {
		result = canon.Quote(strings.Repeat(result.Text(), s.number(args[3])))
	} else if len(args) == 4 {
		result = canon.Join(canon.Array[canon.Value](slices.Repeat(result.Elements(), s.number(args[3]))))
	}
	e := &transcript.Exchange{Question: transcript.Question{Operation: args[0], Parameters: s.value(args[1])}}
	e.Result, e.Raw, e.Limitations = result, result, []string{"Invented by a script."}
	s.derived.Put(e)
	s.derived.Derived += " An answer to " + args[0] + " is invented."
	s.feedDerived()
}

func (s *state) feedDerived() {
	const file = "derived.jsonl"
	var text bytes.Buffer
	s.Check(transcript.Write(&text, s.derived))
	s.write(file, text.Bytes())
	s.export("REA_TRANSCRIPT", s.MkAbs(file))
}
