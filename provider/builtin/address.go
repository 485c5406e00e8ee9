package builtin

import (
	"fmt"
	"math"
	"strings"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// defaultSpace is what the image's own addresses are in.
const defaultSpace = "ram"

func importAddress(number int32) result.Address {
	return result.Address{Space: result.ExternalSpace, Offset: uint64(number)}
}

// addressOf is the address of an import, or if there is none, of an offset.
func addressOf(importNumber int32, offset uint64) result.Address {
	if importNumber != 0 {
		return importAddress(importNumber)
	}
	return result.Address{Offset: offset}
}

func addressAt(place program.Place) result.Address { return addressOf(place.Import, place.Addr) }

// placeOf is the reverse of addressAt. An import that does not exist gives a place to which nothing refers.
func (q *question) placeOf(addr result.Address) program.Place {
	if number := q.importAt(addr); number != 0 {
		return program.Place{Import: number}
	} else if addr.Space != "" {
		return program.Place{Addr: math.MaxUint64}
	}
	return program.Place{Addr: addr.Offset}
}

func entryOf(f *program.Function) string { return addressOf(f.Import, f.Entry).String() }

func entryOrNull(f *program.Function) *string {
	if f == nil {
		return nil
	}
	return new(entryOf(f))
}

func formatAddresses(addrs []uint64) []string {
	formatted := make([]string, len(addrs))
	for i, addr := range addrs {
		formatted[i] = result.FormatAddress(addr)
	}
	return formatted
}

func entriesOf(functions []*program.Function) []string {
	entries := make([]string, len(functions))
	for i, f := range functions {
		entries[i] = entryOf(f)
	}
	return entries
}

func listAddresses(addrs []uint64) string {
	const maxListed = 8
	listed := strings.Join(formatAddresses(addrs[:min(len(addrs), maxListed)]), ", ")
	if more := len(addrs) - maxListed; more > 0 {
		listed += fmt.Sprintf(" and %d more", more)
	}
	return listed
}

func (q *question) parseAddress(text string) (result.Address, error) {
	addr, err := result.ParseAddress(text)
	if addr.Space == defaultSpace {
		addr.Space = ""
	}
	switch {
	case err != nil:
		return addr, q.reject("%.200v.", err)
	case addr.Space != "" && addr.Space != result.ExternalSpace:
		return addr, q.reject("There is no address space %.60q.", addr.Space)
	case addr.Offset > math.MaxUint32 && (q.image.PointerSize == 4 || addr.Space != ""):
		return addr, q.reject("The address %s is too wide for its 32-bit space.", addr)
	}
	return addr, nil
}

// importAt returns the number of the import at an address, or 0.
func (q *question) importAt(addr result.Address) int32 {
	if addr.Space == "" || addr.Offset > uint64(len(q.program.Imports)) {
		return 0
	}
	return int32(addr.Offset)
}
