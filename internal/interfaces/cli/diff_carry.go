package cli

import (
	"context"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/core/carry"
)

// carryAnnotations is rea diff with --carry.
func (d *diffRun) carryAnnotations(ctx context.Context) (receipt carry.Receipt, err error) {
	err = d.withBoth(ctx, false, func(s *session.Session, older, newer session.Opened) error {
		from, to := annotations.NewFile(d.oldAnnotations, older.Identity), annotations.NewFile(d.carryTo, newer.Identity)
		if !from.Exists() {
			return fault.New(fault.InvalidRequest, "The annotations file %s does not exist.", d.oldAnnotations).Remedy("Give --annotations the file of the old build.")
		}
		olds, err := from.Read()
		if err != nil {
			return err
		}
		if _, err := to.Read(); err != nil { // before the matching, which may be long
			return err
		}
		comparison, err := s.Match(ctx, older.Handle, newer.Handle)
		if err == nil {
			receipt, err = carry.Into(to, d.carryTo, olds, comparison)
		}
		return err
	})
	return receipt, err
}
