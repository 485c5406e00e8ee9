package evidence

import (
	"errors"
	"slices"
	"strings"
	"syscall"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
)

// DamagePrefix starts a limitation which says that an answer may depend on an accident
// of this run, such as work that was lost unseen. Another run could answer differently.
const DamagePrefix = result.NotePrefix + "This answer is not kept, because "

// IsDamage reports whether a limitation marks its answer as damaged. Only its start counts,
// since the rest may quote the binary. Whatever is made from a damaged answer repeats the sentence as it is.
func IsDamage(limitation string) bool { return strings.HasPrefix(limitation, DamagePrefix) }

// Damaged reports whether the answer must stay out of every cache and recording.
func (a Answer) Damaged() bool { return slices.ContainsFunc(a.Limitations, IsDamage) }

// Damage returns an error that says why the answer is Damaged, or nil if it is not.
func (a Answer) Damage() error {
	i := slices.IndexFunc(a.Limitations, IsDamage)
	if i < 0 {
		return nil
	}
	return fault.New(fault.ExecutionFailure, "%w, because %s", ErrDamaged, strings.TrimPrefix(a.Limitations[i], DamagePrefix)).
		Remedy("Try again. If it happens again, run `rea doctor`.")
}

// ErrDamaged is the cause of every error that Damage returns.
var ErrDamaged = errors.New("The answer is damaged and is not kept") //nolint:staticcheck // it starts a sentence

// Repeatable is the same rule for errors. It reports whether one is an answer, which the same
// question would get again, and not an accident such as a cancellation or a crash.
func Repeatable(err error) bool {
	switch e := fault.From(err); e.Code {
	case fault.InvalidRequest, fault.UnsupportedTarget:
		_, fromSystem := errors.AsType[syscall.Errno](e)
		return !fromSystem
	case fault.ExecutionFailure:
		return e.Unwrap() == nil // one with a cause came from the machine, not from the analysis
	}
	return false
}

// Sound returns the bundle without its damaged records.
func (b Bundle) Sound() Bundle {
	return Bundle{slices.DeleteFunc(slices.Clone(b.Records), (*Record).Damaged), b.Unknowns}
}
