package workflow

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/plumbing/progress"
)

// ReportedParts are the operations that [ReadBuild] needs.
var ReportedParts = []string{ops.ProcedureAssembly, ops.ProcedureReferences, ops.ListProcedures, ops.ListStrings, ops.ListSegments, ops.ListImports, ops.ReadBytes}

const reportedLimitation = "The functions were read from the provider's assembly and references. Where it missed a reference, an address that moved shows as a change. Of read-only data, only strings and the first word of what an instruction reads are compared."

// reported is a build as a provider's answers describe it.
type reported struct {
	*run
	functions []result.ProcedureRef
	indexes   map[string]int    // of functions, by address
	texts     map[string]string // by address
	segments  []result.Segment
	code      [][]instruction
}

// ReadBuild describes a build for matching from what its provider reports, which works for any processor.
func ReadBuild(ctx context.Context, upstream Upstream) (_ *match.Build, err error) {
	r := &reported{run: newRun(upstream), indexes: map[string]int{}, texts: map[string]string{}}
	if r.functions, err = r.ownFunctions(ctx); err != nil {
		return nil, err
	}
	r.functions = slices.DeleteFunc(r.functions, func(f result.ProcedureRef) bool { return strings.Contains(f.Address, ":") })
	var texts, imports []result.Row
	if _, err := r.ask(ctx, ops.ListStrings, nil, &texts); err != nil {
		return nil, err
	}
	if _, err := r.ask(ctx, ops.ListImports, nil, &imports); err != nil {
		return nil, err
	}
	if r.segments, err = r.listSegments(ctx); err != nil {
		return nil, err
	}
	b := &match.Build{Reader: r, Profile: upstream.Profile, Limitations: []string{reportedLimitation}}
	for _, row := range texts {
		r.texts[row.Address] = row.Value
	}
	for _, row := range imports {
		b.Imports = append(b.Imports, row.Value)
	}
	for i, f := range r.functions {
		r.indexes[f.Address] = i
	}
	r.code = make([][]instruction, len(r.functions))
	done := progress.Count(ctx, "reading", len(r.functions))
	b.Functions, err = each(ctx, r.functions, func(ctx context.Context, f result.ProcedureRef) (match.Function, error) {
		defer done()
		return r.fingerprint(ctx, f)
	})
	for n := range r.notes {
		if evidence.IsDamage(n.text) {
			b.Limitations = append(b.Limitations, n.text)
		}
	}
	b.Imports, b.Strings = slices.Compact(slices.Sorted(slices.Values(b.Imports))), slices.Compact(slices.Sorted(maps.Values(r.texts)))
	return b, err
}

func offsetOf(address string) uint64 {
	parsed, _ := result.ParseAddress(address)
	return parsed.Offset
}

func (r *reported) fingerprint(ctx context.Context, function result.ProcedureRef) (f match.Function, err error) {
	var assembly string
	var references result.ProcedureReferences
	if _, err := r.ask(ctx, ops.ProcedureAssembly, with("procedure", function.Address), &assembly); err != nil {
		return f, err
	}
	if _, err := r.ask(ctx, ops.ProcedureReferences, with("procedure", function.Address), &references); err != nil {
		return f, err
	}
	code := readInstructions(strings.Split(assembly, "\n"), references.References)
	r.code[r.indexes[function.Address]] = code
	f = match.Function{Address: offsetOf(function.Address), Instructions: len(code)}
	if _, generated := lookup.GeneratedAddress(strings.TrimPrefix(function.Name, "thunk_")); !generated {
		f.Symbol = function.Name
	}
	ordinals := map[string]int{}
	for i, in := range code {
		ordinals[result.FormatAddress(in.address)] = i
	}
	for _, in := range code {
		f.Code = match.Mix(f.Code, match.Digest(in.text))
		for _, edge := range in.targets {
			if ordinal, inside := ordinals[edge.TargetAddress]; inside && !edge.Kind.Call {
				f.Code = match.Mix(f.Code, uint64(ordinal))
				continue
			}
			ref, err := r.refOf(ctx, edge)
			if f.Refs = append(f.Refs, ref); err != nil {
				return f, err
			}
		}
	}
	return f, nil
}

func (r *reported) refOf(ctx context.Context, edge result.Edge) (match.Ref, error) {
	ref := match.Ref{Target: offsetOf(edge.TargetAddress), Bound: !edge.Kind.Read && !edge.Kind.Write}
	text, isText := r.texts[edge.TargetAddress]
	segment := r.segmentAt(ref.Target)
	switch to := edge.TargetProcedure; {
	case to != nil && (edge.Kind.Flow || to.Address == edge.TargetAddress):
		if i, own := r.indexes[to.Address]; own {
			return match.Ref{Kind: match.Callee, Target: uint64(i)}, nil
		}
		ref.Kind, ref.Content = match.Import, match.Digest(to.Name)
	case isText:
		ref.Kind, ref.Content = match.Text, match.Digest(text)
	case segment == nil || strings.Contains(segment.Name, "got"):
	case edge.Kind.Read && !edge.Kind.Write && segment.Initialized && (!segment.Writable || segment.Executable && len(r.segments) == 1):
		return r.constantAt(ctx, ref, edge.TargetAddress)
	case segment.Writable:
		ref.Kind = match.Variable
	}
	return ref, nil
}

// constantAt reads a word that an instruction loads, as ARM code does from beside the function. It says nothing if it may be an address.
func (r *reported) constantAt(ctx context.Context, ref match.Ref, address string) (match.Ref, error) {
	const wordSize = 4
	var read result.Bytes
	_, err := r.ask(ctx, ops.ReadBytes, canon.Object{"address": canon.Quote(address), "length": canon.MustMarshal(wordSize)}, &read)
	word, _ := hex.DecodeString(read.BytesHex)
	if _, err := embed(err); err != nil || len(word) != wordSize {
		return ref, err
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if n := uint64(order.Uint32(word)); n >= 0x100 && r.segmentAt(n) != nil {
			return ref, nil
		}
	}
	ref.Kind, ref.Content = match.Constant, match.Digest(word)
	return ref, nil
}

func (r *reported) segmentAt(address uint64) *result.Segment {
	return result.SegmentAt(r.segments, result.Address{Offset: address})
}

func (r *reported) Name(function int) string { return r.functions[function].Name }

func (r *reported) Listing(function int) string {
	return listingOf(r.code[function], plainName(r.texts))
}

func (r *reported) Data(address uint64) []byte { return []byte(r.texts[result.FormatAddress(address)]) }

func (r *reported) Details(function int) (d match.Details) {
	for _, in := range r.code[function] {
		mnemonic, operands, _ := strings.Cut(in.text, " ")
		operation := match.Digest(mnemonic)
		d.Addresses = append(d.Addresses, in.address)
		if d.Operations = append(d.Operations, operation); slices.ContainsFunc(in.targets, func(e result.Edge) bool { return e.Kind.Conditional }) {
			d.Conditions = append(d.Conditions, operation)
		}
		if strings.Contains(operands, "sp") {
			continue
		}
		for _, word := range numberInOperand().FindAllString(operands, -1) {
			if number, _ := strconv.ParseInt(strings.TrimPrefix(word, "#"), 0, 64); strings.ContainsAny(operands, "[(") {
				d.Offsets = append(d.Offsets, uint64(number))
			} else {
				d.Constants = append(d.Constants, uint64(number))
			}
		}
	}
	return d
}
