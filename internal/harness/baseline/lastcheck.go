package baseline

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// lastCheckVersion guards a file that is disposable: any other version means "check again".
const lastCheckVersion = 1

// lastCheck is what Check leaves for Accept, beside a transcript of the new answers.
type lastCheck struct {
	Version int `json:"version"`
	// States are the digests of the baseline's files, as checked and after each accept since.
	States  []map[string]string `json:"states"`
	Targets []checkedTarget     `json:"targets"`
	Broken  int                 `json:"broken"`           // targets that could not be checked
	Damaged []string            `json:"damaged,omitzero"` // the labels of those whose answers were damaged
}

type checkedTarget struct {
	Target target.Identity `json:"target"`
	Label  string          `json:"label"`
	// Cases leave out the answers that the baseline holds already.
	Cases []checkedCase `json:"cases"`
}

type checkedCase struct {
	State      transcript.State `json:"state,omitzero"`
	Operation  string           `json:"operation"`
	Parameters canon.Value      `json:"parameters"`
	Function   string           `json:"function,omitzero"`
	Address    string           `json:"address,omitzero"`
	Verdict    report.Verdict   `json:"verdict"`
	Known      bool             `json:"known,omitzero"`
	// Moved means that the old answer stands under another profile than the provider's.
	Moved bool `json:"moved,omitzero"`
}

func (c checkedCase) question() transcript.Question {
	return transcript.Question{State: c.State, Operation: c.Operation, Parameters: c.Parameters}
}

func (f folder) checkFile(name string) string {
	if f.only != "" {
		return f.work("check-"+canon.SHA256(filepath.Base(f.only))[:12], name)
	}
	return f.work("check", name)
}

func (f folder) checkedAnswers() string { return f.checkFile("answers" + compressedSuffix) }

func (f folder) checkedVerdicts() string { return f.checkFile("verdicts.json") }

func (f folder) forgetCheck() error {
	return errors.Join(os.RemoveAll(f.checkedVerdicts()), os.RemoveAll(f.checkFile("")))
}

// digests returns the SHA-256 of each of the baseline's files, by name.
func (f folder) digests() (map[string]string, error) {
	paths, err := f.transcripts()
	digests := map[string]string{}
	for _, path := range paths {
		digests[filepath.Base(path)] = digestOf(path)
	}
	return digests, err
}

func (f folder) saveCheck(ctx context.Context, comparisons []*comparison, digests map[string]string) error {
	last := lastCheck{Version: lastCheckVersion, States: []map[string]string{digests}}
	var answers []*entry
	for _, c := range comparisons {
		if c.damaged {
			last.Damaged = append(last.Damaged, c.label)
		}
		checked := checkedTarget{Label: c.label}
		for _, p := range c.pairs {
			if p.Verdict == report.Broken {
				last.Broken++
				continue
			}
			moved := p.before != nil && (p.before.header.Profile.Digest != p.now.Profile.Digest || p.after != nil && !p.sameDigest())
			if p.Verdict == report.Same && !moved || p.Verdict == report.Skipped && !moved {
				continue
			}
			q := p.question
			checked.Target = p.now.Target
			checked.Cases = append(checked.Cases, checkedCase{q.State, q.Operation, q.Parameters, p.subject.Function, p.subject.Address, p.Verdict, p.Known != "", moved})
			if p.after != nil {
				answers = append(answers, p.after)
			}
		}
		if checked.Cases != nil {
			last.Targets = append(last.Targets, checked)
		}
	}
	if err := errors.Join(f.forgetCheck(), os.Mkdir(f.checkFile(""), 0o700)); err != nil {
		return err
	}
	if err := writeTranscript(ctx, f.checkedAnswers(), answers); err != nil {
		return err
	}
	return f.saveVerdicts(last)
}

func (f folder) saveVerdicts(last lastCheck) error {
	return atomicfile.WriteBytes(f.checkedVerdicts(), true, canon.MustMarshal(last))
}

func (f folder) readVerdicts() (last lastCheck, err error) {
	text, err := userfile.ReadText(f.checkedVerdicts())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return last, checkAgain("No check of %s has finished, so there is nothing to accept.", f.path())
	case err != nil:
		return last, fault.File("read the last check", f.checkedVerdicts(), err)
	case canon.Value(text).Decode(&last) != nil || last.Version != lastCheckVersion:
		return last, checkAgain("The last check of %s is damaged, or was made by another release.", f.path())
	}
	return last, nil
}

func checkAgain(format string, args ...any) error {
	return fault.New(fault.InvalidRequest, format, args...).Remedy("Run `rea-conform check` first.")
}
