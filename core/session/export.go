package session

import (
	"context"
	"io"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/fault"
)

// Exporter is an Analysis that can write its program for the engine's own window. It overlaps reads, but no mutation.
type Exporter interface {
	Export(ctx context.Context, set *annotations.Set, w io.Writer) error
}

// ExportProgram writes a target's analysed program, with its annotations. An empty handle means the last opened.
func (s *Session) ExportProgram(ctx context.Context, handle string, w io.Writer) error {
	v, err := s.visitOpen(ctx, handle, reads)
	if err != nil {
		return err
	}
	defer v.leave()
	v.turn.decide()
	if err := await(ctx, v.turn.mayRun); err != nil {
		return err
	}
	set, err := s.currentAnnotations(ctx, v, false)
	if err != nil {
		return err
	}
	s.mu.Lock()
	b := v.open.under(set)
	s.mu.Unlock()
	exporter, ok := As[Exporter](b.analysis)
	if !ok {
		return fault.New(fault.CapabilityUnavailable, "The %s provider has no analysed program to export.", b.providerID).Remedy("Pass --provider ghidra.")
	}
	return b.withLine(exporter.Export(ctx, set, w))
}
