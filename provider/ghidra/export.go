package ghidra

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/session"
)

var _ session.Exporter = (*analysis)(nil)

// Export writes the program as a Ghidra zip file. It takes a Ghidra of its own: packing
// can cost a program its undo history, which is how a shared one gets rid of annotations.
func (a *analysis) Export(ctx context.Context, set *annotations.Set, w io.Writer) (err error) {
	private := &analysis{launcher: a.launcher, terms: a.terms}
	defer func() { err = errors.Join(err, private.Close()) }()
	set = a.edits.Under(session.Request{Annotations: set}).Annotations
	reply, err := askUnder(ctx, &caller{analysis: private}, set, "export_program", canon.Value("{}"))
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.explain("export_program")
	} else if err != nil {
		return err
	}
	packed, err := os.Open(reply.Text())
	if err != nil {
		return err
	}
	defer packed.Close()
	_, err = io.Copy(w, packed)
	return err
}
