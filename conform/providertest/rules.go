package providertest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
)

type rule struct {
	name  string
	check func(*subject) error
}

// rules returns the contract. Each rule holds alone; the edit comes last because it changes the shared analysis.
func rules() []rule {
	all := []rule{{"description", (*subject).description}, {"terms", (*subject).terms}}
	for _, op := range ops.All() {
		if isRead(op) {
			all = append(all, rule{op.Name, func(s *subject) error { return s.wellFormed(op) }})
		}
	}
	return append(all,
		rule{"unknown_function", (*subject).unknownFunction},
		rule{"concurrent_reads", (*subject).concurrentReads},
		rule{"cancellation", (*subject).cancellation},
		rule{"changed_file", (*subject).changedFile},
		rule{"fresh_analysis", (*subject).freshAnalysis},
		rule{"edit", (*subject).edit},
	)
}

var providerID = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

func (s *subject) description() error {
	d := s.provider.Describe()
	switch {
	case !providerID.MatchString(d.Provider.ID) || d.Provider.ID == session.Auto:
		return fmt.Errorf("the id %q must match %s, and not be %s", d.Provider.ID, providerID, session.Auto)
	case !d.Installed || d.Provider.Name == "" || d.Provider.Version == "":
		return errors.New("a provider that binds must say that it is installed, with a name and a version")
	}
	for _, check := range d.Checks {
		if !check.OK {
			return fmt.Errorf("the check %s fails: %s", check.Name, check.Detail)
		}
	}
	return nil
}

func (s *subject) terms() error {
	terms := s.analysis.Terms()
	if err := terms.Profile.Verify(); err != nil {
		return err
	}
	if len(s.reads()) == 0 {
		return errors.New("the traits declare no read-only operation")
	}
	if _, admits := session.As[session.Admitter](s.analysis); terms.Traits.AdmitsSource && !admits {
		return errors.New("the traits declare AdmitsSource, but the analysis is no session.Admitter")
	}
	for name, capability := range terms.Traits.Operations {
		if op, known := ops.Find(name); !known {
			return fmt.Errorf("the traits declare %s, which is not an operation", name)
		} else if op.Mutates && capability.Unavailable == "" && !capability.Has(ops.MutatesArtifact) {
			return fmt.Errorf("%s must declare the effect %s", name, ops.MutatesArtifact)
		}
	}
	_, other, err := s.bind("unused copy")
	if err != nil {
		return err
	}
	if !canon.MustMarshal(other.Terms()).Equal(canon.MustMarshal(terms)) {
		err = errors.New("the same bytes under another path have other terms")
	}
	return errors.Join(err, other.Close())
}

// agrees asks an operation's example of an analysis, and compares the reply with the first.
func (s *subject) agrees(analysis session.Analysis, operation string, first session.Answer) error {
	again, err := ask(s.ctx, analysis, operation, "")
	if err == nil && !canon.MustMarshal(again).Equal(canon.MustMarshal(first)) {
		err = fmt.Errorf("%s has two answers, so a cache would replay either as exact", operation)
	}
	return err
}

// stillAnswers shows that a failure has not broken the analysis.
func (s *subject) stillAnswers(operation string) error {
	first, err := s.example(operation)
	if err != nil {
		return err
	}
	return s.agrees(s.analysis, operation, first)
}

func (s *subject) unknownFunction() error {
	_, err := ask(s.ctx, s.analysis, ops.AnalyzeFunction, `{"procedure":"_percent_chnage"}`)
	switch {
	case errors.Is(err, errNotServed):
		return err
	case !fault.Is(err, fault.InvalidRequest) || fault.From(err).Details.Get("diagnostics", "remote_code").Text() != string(fault.NotFound):
		return errors.Join(errors.New("an unknown name must be rejected with fault.NotFound"), err)
	}
	return s.stillAnswers(ops.AnalyzeFunction)
}

func (s *subject) concurrentReads() error {
	reads := s.reads()
	for _, operation := range reads {
		if _, err := s.example(operation); err != nil {
			return err
		}
	}
	var asking sync.WaitGroup
	errs := make([]error, len(reads))
	for i, operation := range reads {
		asking.Go(func() { errs[i] = s.agrees(s.analysis, operation, s.first[operation]) })
	}
	asking.Wait()
	return errors.Join(errs...)
}

func (s *subject) anyRead() (string, error) {
	if reads := s.reads(); len(reads) > 0 {
		return reads[0], nil
	}
	return "", fmt.Errorf("%w any read", errNotServed)
}

func (s *subject) cancellation() error {
	operation, err := s.anyRead()
	if err != nil {
		return err
	}
	cancelled, cancel := context.WithCancel(s.ctx)
	cancel()
	if _, err := ask(cancelled, s.analysis, operation, ""); err != nil && !fault.Is(err, fault.Cancelled) {
		return fmt.Errorf("a cancelled call must be answered, or fail as cancelled: %w", err)
	}
	return s.stillAnswers(operation)
}

// changedFile overwrites a target after Bind. An answer must be about the bytes that were hashed.
func (s *subject) changedFile() error {
	first, err := s.example(ops.ListProcedures)
	if err != nil {
		return err
	}
	t, analysis, err := s.bind("rebuilt copy")
	if err != nil {
		return err
	}
	if err = os.WriteFile(t.Path, bytes.ReplaceAll(s.binary, []byte("_grade"), []byte("_other")), 0o600); err == nil {
		err = s.agrees(analysis, ops.ListProcedures, first)
	}
	if fault.Is(err, fault.ArtifactChanged) {
		err = nil
	} else if err != nil {
		err = fmt.Errorf("a file that changed after Bind must give artifact_changed, as Target.CopyTo does: %w", err)
	}
	return errors.Join(err, analysis.Close())
}

// freshAnalysis asks everything again, of another copy and in the opposite order.
func (s *subject) freshAnalysis() error {
	_, fresh, err := s.bind("second copy")
	if err != nil {
		return err
	}
	var errs []error
	for _, operation := range slices.Backward(s.reads()) {
		first, err := s.example(operation)
		if err == nil {
			err = s.agrees(fresh, operation, first)
		}
		errs = append(errs, err)
	}
	return errors.Join(append(errs, fresh.Close())...)
}

// edit renames a function. The name must show at once, and reach neither the file nor another analysis.
func (s *subject) edit() error {
	first, err := s.example(ops.ListProcedures)
	if err != nil {
		return err
	}
	if _, err := ask(s.ctx, s.analysis, ops.AnnotateFunction, `{"procedure":"_grade","name":"letter_grade"}`); err != nil {
		return err
	}
	if edited, err := ask(s.ctx, s.analysis, ops.ListProcedures, ""); err != nil {
		return err
	} else if !bytes.Contains(edited.Result, []byte(`"letter_grade"`)) {
		return errors.New("list_procedures lacks the new name")
	}
	if binary, err := os.ReadFile(s.target.Path); err != nil || !bytes.Equal(binary, s.binary) {
		return errors.Join(errors.New("the edit changed the target's file"), err)
	}
	other, err := s.provider.Bind(s.target)
	if err != nil {
		return err
	}
	return errors.Join(s.agrees(other, ops.ListProcedures, first), other.Close())
}
