package lookup

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
)

// BytePattern matches the bytes b for which b[i]&Mask[i] == Bytes[i].
type BytePattern struct {
	Bytes, Mask []byte
}

// ParseBytePattern reads the pattern and the optional mask of search_bytes.
func ParseBytePattern(pattern, mask string) (BytePattern, error) {
	var p BytePattern
	for pair := range slices.Chunk([]byte(withoutSpace(pattern)), 2) {
		value, significant := []byte{0}, byte(0)
		if string(pair) != "??" {
			if _, err := hex.Decode(value, pair); err != nil {
				return p, fmt.Errorf("%q is not a pair of hex digits", pair)
			}
			significant = 0xff
		}
		p.Bytes, p.Mask = append(p.Bytes, value[0]), append(p.Mask, significant)
	}
	if mask != "" {
		bits, err := hex.DecodeString(withoutSpace(mask))
		if err != nil || len(bits) != len(p.Mask) {
			return p, fmt.Errorf("the mask is not %d hex pairs", len(p.Mask))
		}
		for i := range bits {
			p.Mask[i] &= bits[i]
			p.Bytes[i] &= bits[i]
		}
	}
	if !slices.ContainsFunc(p.Mask, func(bits byte) bool { return bits != 0 }) {
		return p, errors.New("no bit is constrained")
	}
	return p, nil
}

func withoutSpace(s string) string { return strings.Join(strings.Fields(s), "") }

// ByteSearch is what a search_bytes cursor is tied to.
type ByteSearch struct {
	TargetSHA256  string
	ProfileDigest string
	Parameters    canon.Value
}

// Cursor returns the next_cursor that resumes the search at an address.
func (s ByteSearch) Cursor(address string) string {
	s.Parameters = s.Parameters.With("cursor", nil).With("limit", nil) // pages may differ in size
	return canon.Hash(struct {
		Search  ByteSearch
		Address string
	}{s, address})[:16] + "@" + address
}

// Resume returns the address in the search's cursor parameter, or "" if it has none.
func (s ByteSearch) Resume() (address string, err error) {
	cursor := s.Parameters.Get("cursor").Text()
	if _, address, _ = strings.Cut(cursor, "@"); cursor != "" && cursor != s.Cursor(address) {
		return "", fault.Rejected("search_bytes", fault.Unusable, "The cursor belongs to another search, target or profile.").
			Remedy("Repeat the search without a cursor.")
	}
	return address, nil
}
