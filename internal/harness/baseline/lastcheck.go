package baseline

import (
	"bufio"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// lastCheckVersion guards a folder that is disposable: any other version means "check again".
const lastCheckVersion = 2

const (
	verdictsName = "verdicts.json"
	casesSuffix  = ".cases"
	draftMark    = ".draft-"
)

// lastCheck is what a Check, or one shard of it, leaves for Accept in a folder of its own.
// Beside it, each target has a transcript of its new answers and a list of its cases.
type lastCheck struct {
	Version int `json:"version"`
	Shard   int `json:"shard"`
	Shards  int `json:"shards"`
	// States are the digests of the baseline's files, as checked and after each accept since.
	States  []map[string]string `json:"states"`
	Targets []checkedTarget     `json:"targets"`
	// Providers gives the version of each that was asked.
	Providers map[string]string `json:"providers"`
	Broken    []string          `json:"broken"`  // the labels of the targets that could not be checked
	Damaged   []string          `json:"damaged"` // and of those among them whose answers were damaged

	dir string
}

type checkedTarget struct {
	Target target.Identity `json:"target"`
	Label  string          `json:"label"`
}

// checkedCase is a case whose answer the baseline does not hold already.
type checkedCase struct {
	State      transcript.State `json:"state,omitzero"`
	Operation  string           `json:"operation"`
	Parameters canon.Value      `json:"parameters"`
	Function   string           `json:"function,omitzero"`
	Address    string           `json:"address,omitzero"`
	Verdict    report.Verdict   `json:"verdict"`
	Known      bool             `json:"known,omitzero"`
	// Moved means that the old answer stands under another profile than the provider's.
	Moved      bool `json:"moved,omitzero"`
	Unanswered bool `json:"unanswered,omitzero"`
}

func (c checkedCase) question() transcript.Question {
	return transcript.Question{State: c.State, Operation: c.Operation, Parameters: c.Parameters}
}

// checkPrefix starts the name of each folder that holds a check of this baseline.
func (f folder) checkPrefix() string {
	if f.only != "" {
		return "file-" + canon.SHA256(filepath.Base(f.only))[:12] + "-check"
	}
	return "check"
}

// checks returns the folders of the baseline's checks, finished or not.
func (f folder) checks() (dirs []string) {
	found, _ := os.ReadDir(f.work()) // without the folder there are none
	for _, dir := range found {
		if strings.HasPrefix(dir.Name(), f.checkPrefix()) {
			dirs = append(dirs, f.work(dir.Name()))
		}
	}
	return dirs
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

func (last lastCheck) saw(state map[string]string) bool {
	return slices.ContainsFunc(last.States, func(seen map[string]string) bool { return maps.Equal(seen, state) })
}

func (last lastCheck) save() error {
	return atomicfile.WriteBytes(filepath.Join(last.dir, verdictsName), true, canon.MustMarshal(last))
}

func (last lastCheck) file(id target.Identity, suffix string) string {
	return filepath.Join(last.dir, stemOf(id, Selection{})+suffix)
}

// readCheck gives fs.ErrNotExist for a check that did not finish.
func (f folder) readCheck(dir string) (last lastCheck, err error) {
	path := filepath.Join(dir, verdictsName)
	text, err := userfile.ReadText(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || strings.Contains(filepath.Base(dir), draftMark):
		return last, fs.ErrNotExist
	case err != nil:
		return last, fault.File("read the last check", path, err)
	case canon.Value(text).Decode(&last) != nil || last.Version != lastCheckVersion:
		return last, f.damagedCheck()
	}
	last.dir = dir
	return last, nil
}

func (f folder) damagedCheck() error {
	return checkAgain("The last check of %s is damaged, or was made by another release.", f.path())
}

func (last lastCheck) readCases(id target.Identity) (cases []checkedCase, err error) {
	file, _, err := userfile.Open(last.file(id, casesSuffix))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(s2.NewReader(file))
	for lines.Buffer(nil, math.MaxInt32); lines.Scan(); {
		var c checkedCase
		if err := canon.Value(lines.Bytes()).Decode(&c); err != nil {
			return nil, err
		}
		c.Parameters = bytes.Clone(c.Parameters)
		cases = append(cases, c)
	}
	return cases, lines.Err()
}

func checkAgain(format string, args ...any) error {
	return fault.New(fault.InvalidRequest, format, args...).Remedy("Run `rea-conform check` first.")
}
