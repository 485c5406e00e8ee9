package truth

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
)

// Ask puts a question about the open binary. For an operation that the
// provider lacks, its error has the code fault.CapabilityUnavailable.
type Ask func(ctx context.Context, request session.Request) (session.Answer, error)

// NotJudged reports whether an error means that the provider cannot analyse
// the binary, or has none of the operations that are judged.
func NotJudged(err error) bool {
	return fault.Is(err, fault.UnsupportedTarget) || fault.Is(err, fault.CapabilityUnavailable)
}

// Open opens a binary in a session of its own, which the caller closes.
func Open(ctx context.Context, provider session.Provider, path string) (ask Ask, closeSession func() error, err error) {
	s := session.New(session.Config{Providers: []session.Registration{{ID: "judged", Provider: provider}}})
	_, err = s.Open(ctx, session.OpenRequest{Path: path, ProviderID: "judged"})
	ask = func(ctx context.Context, request session.Request) (session.Answer, error) {
		record, err := s.Execute(ctx, request)
		if err != nil {
			return session.Answer{}, err
		}
		return record.Answer, nil
	}
	return ask, func() error { return s.Close(context.WithoutCancel(ctx)) }, err
}

// JudgeFile judges a provider on the binary at path.
func JudgeFile(ctx context.Context, provider session.Provider, path string, facts Facts) (Verdict, error) {
	ask, closeSession, err := Open(ctx, provider, path)
	if err != nil {
		return Verdict{}, err
	}
	verdict, err := Judge(ctx, ask, facts)
	return verdict, errors.Join(err, closeSession())
}

// Judge compares answers with the facts. An error means that there is no verdict.
func Judge(ctx context.Context, ask Ask, facts Facts) (Verdict, error) {
	j := &judge{ctx: ctx, ask: ask, Facts: facts, lacks: map[string]bool{}, serves: map[string]bool{},
		stubs: map[string]bool{}, pieces: map[string][]string{}, callerCounts: map[string]int{}}
	var segments []result.Segment
	if _, ok := j.question(ops.ListSegments, nil, &segments); ok && len(segments) > 0 {
		base, _ := j.linked(segments[0].ImageBase)
		j.shift = base - facts.Image.Start
	}
	j.callees()
	j.callers()
	j.traces()
	j.dossiers()
	j.linkage(ops.ListImports, facts.Imports)
	j.linkage(ops.ListExports, facts.Exports)
	if j.err == nil && j.verdict.Faults == nil && j.verdict.Calls.Whole+j.verdict.Texts.Whole+j.verdict.Symbols.Whole == 0 {
		j.err = fault.New(fault.CapabilityUnavailable, "The provider answers nothing about the calls, strings, imports or exports of %s.", facts.Name)
	}
	return j.verdict, j.err
}

type judge struct {
	Facts
	ctx     context.Context
	ask     Ask
	verdict Verdict
	err     error           // ends the questions
	lacks   map[string]bool // operations
	serves  map[string]bool // operations that have answered, and so cannot be lacking
	shift   Address         // from the linker's addresses to the provider's

	procedures   map[string]result.ProcedureRow // by address; nil unless callees are judged
	stubs        map[string]bool                // those whose edge has been judged
	pieces       map[string][]string            // by function: the cold parts that it has an edge to
	callerCounts map[string]int                 // by function or import
}

// question decodes an answer's result. A refusal of the question is a fault.
func (j *judge) question(operation string, parameters canon.Object, into any) (answer session.Answer, ok bool) {
	if j.err != nil || j.lacks[operation] {
		return answer, false
	}
	request := session.Request{Operation: operation, Parameters: canon.Join(parameters)}
	answer, err := j.ask(j.ctx, request)
	switch {
	case err == nil:
		j.serves[operation] = true
		if err = answer.Result.Decode(into); err != nil {
			j.fault(operation+" is malformed", "%s: %v", request.Parameters, err)
		}
	case fault.Is(err, fault.CapabilityUnavailable) && !j.serves[operation]:
		j.lacks[operation] = true
	case fault.Is(err, fault.InvalidRequest), fault.Is(err, fault.CapabilityUnavailable):
		j.fault(operation+" is refused", "%s: %v", request.Parameters, err)
	default:
		j.err = fmt.Errorf("%s %s: %w", operation, request.Parameters, err)
	}
	return answer, err == nil
}

func about(procedure string) canon.Object { return canon.Object{"procedure": canon.Quote(procedure)} }

func (j *judge) fault(kind, format string, args ...any) {
	j.verdict.Faults = append(j.verdict.Faults, Fault{kind, j.Name + ": " + fmt.Sprintf(format, args...)})
}

// missing notes a fact that an answer lacks.
func (j *judge) missing(operation, what string, disclosed bool, format string, args ...any) {
	if disclosed {
		j.verdict.Disclosed = append(j.verdict.Disclosed, Fault{fmt.Sprintf("%s admits that it may lack %s", operation, what), j.Name + ": " + fmt.Sprintf(format, args...)})
	} else {
		j.fault(fmt.Sprintf("%s silently lacks %s", operation, what), format, args...)
	}
}

// loaded spells a linker's address as the provider does.
func (j *judge) loaded(a Address) string { return result.FormatAddress(uint64(a + j.shift)) }

// linked is the reverse of loaded. It fails for an address outside the image, such as an import's.
func (j *judge) linked(address string) (Address, bool) {
	parsed, err := result.ParseAddress(address)
	return Address(parsed.Offset) - j.shift, err == nil && parsed.Space == ""
}

func (j *judge) label(f *Function) string { return f.Name + " (" + j.loaded(f.Start) + ")" }

// holder returns the function of the source that has code at an address, or nil.
func (j *judge) holder(a Address) *Function {
	if i := slices.IndexFunc(j.Functions, func(f Function) bool { return f.owns(a) }); i >= 0 {
		return &j.Functions[i]
	}
	return nil
}

// inData reports whether an address is in the image, and in none of the source's code.
func (j *judge) inData(a Address) bool { return j.Image.holds(a) && j.holder(a) == nil }

// meant returns the function of the source that a reported function stands for, or nil.
func (j *judge) meant(operation, address string) *Function {
	a, inImage := j.linked(address)
	f := j.holder(a)
	switch {
	case !inImage || f == nil || a != f.Start && !f.coldAt(a):
		return nil
	case a != f.Start && j.procedures != nil && !slices.Contains(j.pieces[f.Name], address):
		j.fault(operation+" gives a cold part that its parent has no edge to", "%s, of %s", address, j.label(f))
	}
	return f
}

// describe says what is at a reported address.
func (j *judge) describe(address string) string {
	if a, ok := j.linked(address); ok && j.holder(a) != nil {
		return address + ", in " + j.label(j.holder(a))
	}
	if row, listed := j.procedures[address]; listed {
		return address + ", " + row.Value
	}
	return address
}

var hexadecimal = regexp.MustCompile(`\b0x[0-9a-f]+\b`)

// pointsAt reports whether one of the sentences has an address that fits.
func (j *judge) pointsAt(sentences []string, fits func(Address) bool) bool {
	return slices.ContainsFunc(sentences, func(sentence string) bool {
		return slices.ContainsFunc(hexadecimal.FindAllString(sentence, -1), func(address string) bool {
			a, ok := j.linked(address)
			return ok && fits(a)
		})
	})
}
