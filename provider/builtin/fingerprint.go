package builtin

import (
	"context"

	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/fingerprint"
)

// Fingerprint describes a target's functions for matching, or returns nil if its code cannot be disassembled.
func (*Provider) Fingerprint(ctx context.Context, t target.Target, bound session.Analysis) (*match.Build, error) {
	own, isOwn := session.As[*analysis](bound)
	if !isOwn {
		own = &analysis{target: t}
	}
	return guarded(ctx, t, func() (*match.Build, error) {
		image, err := own.openImage()
		if err != nil || image.NoCode != "" {
			return nil, err
		}
		p, err := own.openProgram(image)
		if err != nil {
			return nil, err
		}
		build := fingerprint.Read(p)
		build.Profile, build.Limitations = newProfile(t), targetNotes(t)
		return build, nil
	})
}
