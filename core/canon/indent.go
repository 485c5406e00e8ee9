package canon

// Indent returns v laid out over several lines, for people to read. Canonical
// text needs no parser for that, and a parser's checks would triple the time.
func (v Value) Indent() []byte {
	v = v.OrNull()
	out, newline := make([]byte, 0, 2*len(v)), []byte("\n")
	for i := 0; i < len(v); i++ {
		switch c := v[i]; c {
		case '"':
			end := stringEnd(v, i)
			out, i = append(out, v[i:end]...), end-1
		case '{', '[':
			if next := v[i+1]; next == '}' || next == ']' {
				out, i = append(out, c, next), i+1
				continue
			}
			newline = append(newline, "  "...)
			out = append(append(out, c), newline...)
		case '}', ']':
			newline = newline[:len(newline)-len("  ")]
			out = append(append(out, newline...), c)
		case ',':
			out = append(append(out, c), newline...)
		case ':':
			out = append(out, ": "...)
		default:
			out = append(out, c)
		}
	}
	return out
}
