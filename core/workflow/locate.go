package workflow

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// Ask puts one question, whose parameters are normalized, to the provider. It does for every
// provider what is the same for all: it works out addresses such as main+0x1c, and it
// refuses to pass off nothing as the answer about an address that the file does not load.
func (u Upstream) Ask(ctx context.Context, op ops.Operation, parameters canon.Value) (evidence.Answer, error) {
	r := newRun(u)
	var failure error
	var addresses []string
	spelled := map[string]string{} // the caller's text for each address
	plain := op.RewritePlaces(parameters, func(param ops.Param, text string) string {
		address, err := r.locate(ctx, param, text)
		if err != nil && (param.Kind != ops.NameMap || !fault.Is(err, fault.InvalidRequest)) {
			failure = cmp.Or(failure, err)
		}
		if _, seen := spelled[address]; !seen || text == address {
			spelled[address] = text
		}
		if param.Kind != ops.NameMap && result.IsExplicitAddress(address) {
			addresses = append(addresses, address)
		}
		return address
	})
	if failure != nil {
		return evidence.Answer{}, failure
	}
	answer, err := u.Call(ctx, op.Name, plain)
	if len(addresses) == 1 && (fault.Is(err, fault.InvalidRequest) || err == nil && IsEmpty(answer.Result)) {
		err = cmp.Or(r.refuseUnmapped(ctx, op.Name, addresses[0]), err)
	}
	if err == nil && op.Name == ops.SetAddressesNames {
		outcomes := canon.Object{}
		for address, named := range answer.Result.Members() {
			outcomes[cmp.Or(spelled[address], address)] = named
		}
		answer.Result = canon.Join(outcomes)
	}
	return answer, err
}

// IsEmpty reports whether a result is null or an empty list.
func IsEmpty(result canon.Value) bool { return result.IsNull() || string(result) == "[]" }

// locate returns what to give the provider for a parameter's text. After an error that is the text itself.
func (r *run) locate(ctx context.Context, param ops.Param, text string) (string, error) {
	base, offset, relative := lookup.SplitOffset(text)
	if _, err := result.ParseAddress(text); !relative && (err == nil || param.Place == ops.ProviderResolves) {
		return text, nil
	}
	if !relative {
		base, offset = text, 0
	}
	start, err := r.addressOf(ctx, base)
	if err != nil {
		return text, err
	}
	address, err := result.ParseAddress(start)
	if address.Offset += offset; err != nil || address.Offset < offset {
		return text, fault.New(fault.InvalidRequest, "%.80q is past the last address.", text).Remedy("Give a smaller offset.")
	}
	return address.String(), nil
}

// addressOf returns the address of a name, or for an empty one the image base.
func (r *run) addressOf(ctx context.Context, name string) (string, error) {
	if result.IsExplicitAddress(name) {
		return name, nil
	}
	if name == "" {
		segments, err := r.listSegments(ctx)
		if len(segments) == 0 {
			return "0x0", err
		}
		return segments[0].ImageBase, nil
	}
	found, err := r.findUses(ctx, name)
	if address, generated := lookup.GeneratedAddress(name); generated && fault.IsRejected(err, fault.NotFound) {
		return result.FormatAddress(address), nil
	}
	return found.Address, err
}

func (r *run) listSegments(ctx context.Context) (segments []result.Segment, err error) {
	_, err = r.ask(ctx, ops.ListSegments, nil, &segments)
	return segments, err
}

// refuseUnmapped returns an error if the address is known to be in no segment.
func (r *run) refuseUnmapped(ctx context.Context, operation, text string) error {
	address, err := result.ParseAddress(text)
	if err != nil || address.Space != "" {
		return nil //nolint:nilerr // the provider judges such an address
	}
	segments, err := r.listSegments(ctx)
	if err != nil {
		return ctx.Err() // a recording may lack the segments, and its answer then stands
	}
	if len(segments) == 0 || result.SegmentAt(segments, address) != nil {
		return nil
	}
	base, _ := result.ParseAddress(segments[0].ImageBase)
	var message strings.Builder
	fmt.Fprintf(&message, "The address %s is in no segment. The image base is %s", address, base)
	remedy := "Give an address in one of the ranges that list_segments shows."
	if likely := (result.Address{Offset: base.Offset + address.Offset}); base.Offset != 0 && result.SegmentAt(segments, likely) != nil {
		fmt.Fprintf(&message, ", so %s from nm, objdump or a backtrace is probably %s", address, likely)
		remedy = fmt.Sprintf("Give %s, or +%s to count from the image base.", likely, address)
	}
	return fault.Rejected(operation, fault.Unmapped, "%s.", message.String()).Remedy("%s", remedy)
}
