package result

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// ExternalSpace is the address space of imported functions and data.
const ExternalSpace = "EXTERNAL"

// Address is an offset in an address space. An empty Space is the default one.
type Address struct {
	Space  string
	Offset uint64
}

// FormatAddress prints an offset in the default space.
func FormatAddress(offset uint64) string {
	var buf [18]byte
	return string(strconv.AppendUint(append(buf[:0], "0x"...), offset, 16))
}

// String prints the address as 0x1f or SPACE:0x1f, the space percent-encoded.
func (a Address) String() string {
	if a.Space == "" {
		return FormatAddress(a.Offset)
	}
	space := strings.ReplaceAll(url.QueryEscape(a.Space), "+", "%20")
	return space + ":" + FormatAddress(a.Offset)
}

// ParseAddress reads what [Address.String] prints. It also takes 0X, digits in
// either case, and bare hex in the default space.
func ParseAddress(text string) (Address, error) {
	space, digits, explicit := splitAddress(text)
	offset, err := strconv.ParseUint(digits, 16, 64)
	name, spaceErr := url.PathUnescape(space)
	if err != nil || spaceErr != nil || space != "" && !explicit {
		return Address{}, fmt.Errorf("%q is not an address: write up to 16 hex digits, as in 0x401000 or EXTERNAL:0x1", text)
	}
	return Address{Space: name, Offset: offset}, nil
}

// IsExplicitAddress reports whether text is written 0x1f or SPACE:0x1f, and so
// is never a name.
func IsExplicitAddress(text string) bool {
	_, digits, explicit := splitAddress(text)
	return explicit && digits != "" && strings.Trim(digits, "0123456789abcdefABCDEF") == ""
}

func splitAddress(text string) (space, digits string, explicit bool) {
	digits = text
	if colon := strings.IndexByte(text, ':'); colon > 0 {
		space, digits = text[:colon], text[colon+1:]
	}
	if strings.HasPrefix(digits, "0x") || strings.HasPrefix(digits, "0X") {
		return space, digits[2:], true
	}
	return space, digits, false
}

// Compare orders addresses by space, then offset. The external space comes
// first, then the default space, then the others by name.
func (a Address) Compare(b Address) int {
	return cmp.Or(cmp.Compare(a.spaceRank(), b.spaceRank()), cmp.Compare(a.Space, b.Space), cmp.Compare(a.Offset, b.Offset))
}

func (a Address) spaceRank() int {
	switch a.Space {
	case ExternalSpace:
		return 0
	case "":
		return 1
	}
	return 2
}

// CompareAddresses orders printed addresses as [Address.Compare] does. Text
// that is no address comes last.
func CompareAddresses(a, b string) int {
	left, leftErr := ParseAddress(a)
	right, rightErr := ParseAddress(b)
	switch {
	case leftErr == nil && rightErr == nil:
		return left.Compare(right)
	case leftErr == nil:
		return -1
	case rightErr == nil:
		return 1
	}
	return cmp.Compare(a, b)
}
