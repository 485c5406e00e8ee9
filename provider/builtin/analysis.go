package builtin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// analysis holds one target's file, read no further than the questions need.
type analysis struct {
	target target.Target
	terms  session.Terms

	imageMutex sync.Mutex
	image      *objfile.Image

	programMutex sync.Mutex
	program      *program.Program

	given atomic.Pointer[givenNames] // the last that were asked for
}

func (a *analysis) Terms() session.Terms { return a.terms }

func (a *analysis) Close() error { return nil }

func (a *analysis) Call(ctx context.Context, request session.Request) (session.Answer, error) {
	return guarded(ctx, a.target, func() (session.Answer, error) { return a.answer(ctx, request) })
}

// guarded runs work on a target until ctx ends, and turns a panic into an error.
func guarded[T any](ctx context.Context, t target.Target, work func() (T, error)) (none T, _ error) {
	if err := ctx.Err(); err != nil {
		return none, fault.From(err)
	}
	type outcome struct {
		answer T
		err    error
	}
	// Other requests share the pass over the code, so a cancelled one leaves it to finish.
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if cause := recover(); cause != nil {
				summary, _, _ := strings.Cut(fmt.Sprint(cause), "\n") // a parallel loop adds its stack
				o.err = fault.New(fault.ExecutionFailure, "The built-in provider failed on %s: %s.", t.Name(), summary).
					Remedy("Report this as a bug, and use --provider ghidra for this file.")
			}
			done <- o
		}()
		o.answer, o.err = work()
	}()
	select {
	case o := <-done:
		return o.answer, o.err
	case <-ctx.Done():
		return none, fault.From(ctx.Err())
	}
}

func (a *analysis) newQuestion(ctx context.Context, request session.Request) *question {
	return &question{analysis: a, ctx: ctx, operation: request.Operation, parameters: request.Parameters, annotations: request.Annotations}
}

func (a *analysis) answer(ctx context.Context, request session.Request) (session.Answer, error) {
	answer, err := handlers.Call(ctx, ID, a.newQuestion(ctx, request), request)
	if err != nil {
		return session.Answer{}, err
	}
	answer.Limitations = slices.Concat(generalLimitations, answer.Limitations, targetNotes(a.target))
	return answer, nil
}

// openImage reads the file once. A failure is not kept, as the file may be put right.
func (a *analysis) openImage() (*objfile.Image, error) {
	a.imageMutex.Lock()
	defer a.imageMutex.Unlock()
	if a.image != nil {
		return a.image, nil
	}
	// A private copy, unlike a mapping, cannot change after its digest is checked.
	file := bytes.NewBuffer(make([]byte, 0, a.target.Size))
	if err := a.target.CopyTo(a.target.Damage.Mending(file)); err != nil {
		return nil, err
	}
	var err error
	a.image, err = objfile.Open(file.Bytes(), a.target)
	a.target.Damage.Restore(file.Bytes())
	return a.image, a.explain(err)
}

func (a *analysis) openProgram(image *objfile.Image) (*program.Program, error) {
	a.programMutex.Lock()
	defer a.programMutex.Unlock()
	if a.program != nil {
		return a.program, nil
	}
	var err error
	a.program, err = program.New(image)
	return a.program, a.explain(err)
}

func (a *analysis) explain(err error) error {
	if damage, ok := errors.AsType[*objfile.DamageError](err); ok {
		return fault.New(fault.UnsupportedTarget, "%s is damaged: %w.", a.target.Path, damage).
			Remedy("Build, copy or download the file again. Ghidra, with --provider ghidra, may load what is left of it.")
	}
	return err
}
