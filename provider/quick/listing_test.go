package quick_test

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// listing is llvm-objdump's disassembly, from which the test works out by itself which calls never return.
type listing struct {
	code    []instruction // without padding
	entries []uint64      // of the functions, ascending
	symbols map[uint64]string
	// final holds each callee, or slot, after a call to which the compiler put a trap or another function.
	final map[uint64]bool
}

type instruction struct {
	address uint64
	// target is 0 if it is computed.
	target                             uint64
	calls, jumps, returns, traps, slot bool
}

var (
	listedSymbol      = regexp.MustCompile(`^([0-9a-f]+) <(.*)>:\n`)
	listedInstruction = regexp.MustCompile(`^ *([0-9a-f]+):\s+(?:(?:notrack|bnd|rep|repne)\s+)?(\S+)(.*)`)
	listedTarget      = regexp.MustCompile(`0x([0-9a-f]+)(?: <.*|\s+##.*)?$`)
	throwHelper       = regexp.MustCompile(`^_ZSt\d+__throw_`)
	jumpMnemonic      = regexp.MustCompile(`^(?:j.*|b|br|b\..*|[ct]bn?z)$`)
)

func parseListing(text string, slide uint64, entries []uint64) listing {
	l := listing{entries: slices.Sorted(slices.Values(entries)), symbols: map[uint64]string{}, final: map[uint64]bool{}}
	for line := range strings.Lines(text) {
		if match := listedSymbol.FindStringSubmatch(line); match != nil {
			l.symbols[hex(match[1])+slide] = match[2]
		}
		match := listedInstruction.FindStringSubmatch(line)
		if match == nil || strings.HasPrefix(match[2], "nop") {
			continue
		}
		mnemonic := match[2]
		in := instruction{
			address: hex(match[1]) + slide,
			calls:   strings.HasPrefix(mnemonic, "call") || mnemonic == "bl",
			jumps:   jumpMnemonic.MatchString(mnemonic),
			returns: strings.HasPrefix(mnemonic, "ret"),
			traps:   slices.Contains([]string{"ud2", "int3", "hlt", "brk", "udf"}, mnemonic),
			slot:    strings.HasPrefix(strings.TrimSpace(match[3]), "*"),
		}
		if target := listedTarget.FindStringSubmatch(match[3]); target != nil && (in.calls || in.jumps) {
			in.target = hex(target[1]) + slide
		}
		l.code = append(l.code, in)
	}
	slices.SortFunc(l.code, func(a, b instruction) int { return cmp.Compare(a.address, b.address) })
	for i, in := range l.code {
		if in.calls && in.target != 0 && (i+1 == len(l.code) || l.code[i+1].traps || l.nextEntry(in.address) <= l.code[i+1].address) {
			l.final[in.target] = true
		}
	}
	return l
}

func (l listing) nextEntry(address uint64) uint64 {
	if i, _ := slices.BinarySearch(l.entries, address+1); i < len(l.entries) {
		return l.entries[i]
	}
	return ^uint64(0)
}

// reached returns the code from an address to the next function, and likewise from wherever that code jumps to.
func (l listing) reached(start uint64) (code []instruction) {
	seen := map[uint64]bool{}
	for pending := []uint64{start}; len(pending) > 0; pending = pending[1:] {
		first, _ := slices.BinarySearchFunc(l.code, pending[0], func(in instruction, address uint64) int { return cmp.Compare(in.address, address) })
		end := l.nextEntry(pending[0])
		for _, in := range l.code[first:] {
			if in.address >= end || seen[in.address] {
				break
			}
			seen[in.address], code = true, append(code, in)
			if in.jumps && !in.slot && in.target != 0 {
				pending = append(pending, in.target)
			}
		}
	}
	return code
}

// neverReturns holds if the compiler took it so, if the C++ library declares it so, or if the callee's code has no way out.
func (l listing) neverReturns(call instruction) bool {
	if l.final[call.target] || throwHelper.MatchString(l.symbols[call.target]) {
		return true
	}
	if call.slot || call.target == 0 {
		return false
	}
	code := l.reached(call.target)
	return len(code) > 0 && !slices.ContainsFunc(code, func(in instruction) bool { return in.returns || in.jumps && (in.slot || in.target == 0) })
}

// finalCallees returns those callees of a function that never return.
func (l listing) finalCallees(entry uint64) map[uint64]bool {
	callees := map[uint64]bool{}
	for _, in := range l.reached(entry) {
		if (in.calls || in.jumps && l.nextEntry(in.target-1) == in.target) && l.neverReturns(in) {
			callees[in.target] = true
		}
	}
	return callees
}
