package ghidra

import (
	"context"
	"io"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
)

var _ session.Warmer = (*analysis)(nil)

// Warm leaves the analysed program in the store. It starts Ghidra only if neither store has one.
func (a *analysis) Warm(ctx context.Context) (session.Warmed, error) {
	st, key := a.launcher.store, a.launcher.programKey
	switch {
	case st == nil:
		return session.Warmed{}, fault.New(fault.ConfigurationInvalid, "There is no store to keep the analysis in.")
	case st.Get(store.Programs, key, io.Discard):
		return session.Warmed{Origin: session.Stored, Shared: st.Shared(ctx, store.Programs, key) || st.Share(ctx, store.Programs, key)}, nil
	case st.Fetch(ctx, store.Programs, key):
		return session.Warmed{Origin: session.Fetched, Shared: true}, nil
	}
	if err := ctx.Err(); err != nil { // which also ends a fetch
		return session.Warmed{}, err
	}
	at := a.join()
	l, err := at.await(ctx)
	if err != nil {
		return session.Warmed{}, err
	}
	at.start.chores.Wait()
	if damage := l.readiness.Gaps.Damage; len(damage) > 0 {
		return session.Warmed{}, fault.New(fault.ExecutionFailure, "Ghidra's analysis may be incomplete, so it was not kept: %s.", strings.Join(damage, "; ")).Remedy("Try again.")
	}
	if !st.Has(store.Programs, key) {
		return session.Warmed{}, fault.New(fault.ResourceConstraint, "The analysis could not be saved in the store %q.", st.Dir()).
			Remedy("Check that it can be written and that its disk has room, or raise REA_CACHE_MAX_MB.")
	}
	warmed := session.Warmed{Origin: session.Analysed, Shared: st.Shared(ctx, store.Programs, key)}
	if !l.readiness.Analyzed { // another command did it meanwhile
		warmed.Origin = session.Stored
	}
	return warmed, nil
}
