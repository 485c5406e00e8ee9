package program

import (
	"sync"
	"unicode"
)

func isTextByte(b byte) bool {
	return b-' ' < 0x7f-' ' || b >= '\a' && b <= '\r' || b == 0x1b
}

// isPrintable also takes the invisible characters that spelling needs, such as Persian's non-joiner.
func isPrintable(r rune) bool {
	return unicode.IsGraphic(r) || r >= 0x200b && unicode.Is(unicode.Cf, r) || r == 0xad
}

// script groups the characters that one language is written in.
type script uint8

const (
	noScript script = iota // not a character of wide text
	shared                 // ASCII, and the signs that go with any script
	latin
	eastAsian
	firstOtherScript
)

// scriptOf holds the script of each character that wide text is taken to have. Rare
// signs and rare ideographs are left out, as they would let most numbers pass for text.
var scriptOf = sync.OnceValue(func() []script {
	const limit = 0x20000
	scripts := make([]script, limit)
	set := func(table *unicode.RangeTable, s script) {
		for _, r := range table.R16 {
			for c := int(r.Lo); c <= int(r.Hi); c += int(r.Stride) {
				scripts[c] = s
			}
		}
		for _, r := range table.R32 {
			for c := r.Lo; c <= min(r.Hi, limit-1); c += r.Stride {
				scripts[c] = s
			}
		}
	}
	next := firstOtherScript
	for _, table := range unicode.Scripts {
		set(table, next)
		next++
	}
	for table, s := range map[*unicode.RangeTable]script{
		unicode.Common: noScript, unicode.Inherited: noScript, unicode.Braille: noScript, unicode.Latin: latin,
		unicode.Han: eastAsian, unicode.Hiragana: eastAsian, unicode.Katakana: eastAsian, unicode.Hangul: eastAsian, unicode.Bopomofo: eastAsian,
	} {
		set(table, s)
	}
	set(&unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x2e80, Hi: 0x2fdf, Stride: 1}, {Lo: 0x3200, Hi: 0x4dff, Stride: 1}, {Lo: 0xf900, Hi: 0xfaff, Stride: 1}}}, noScript)
	for _, r := range [][2]int{
		{'\a', '\r'}, {0x1b, 0x1b}, {' ', '~'}, {0xa0, 0xbf}, {0xd7, 0xd7}, {0xf7, 0xf7}, {0x2bc, 0x2bc}, {0x300, 0x328}, // ASCII, Latin-1, accents
		{0x60c, 0x60c}, {0x61b, 0x61b}, {0x61f, 0x61f}, {0x640, 0x640}, {0x64b, 0x655}, {0x964, 0x965}, {0xe3f, 0xe3f}, // Arabic, Indian and Thai signs
		{0x200b, 0x2027}, {0x202f, 0x2030}, {0x2039, 0x203a}, {0x20a9, 0x20bd}, {0x2116, 0x2116}, {0x2122, 0x2122}, // punctuation, currencies
		{0x2190, 0x2195}, {0x2212, 0x2212}, {0x2260, 0x2265}, {0x2500, 0x27bf}, // arrows, comparisons, boxes and dingbats
		{0x3000, 0x301f}, {0x30fb, 0x30fc}, {0xfe0f, 0xfe0f}, {0xfeff, 0xff65}, {0x1f1e6, 0x1faff}, // East Asian signs, emoji
	} {
		for c := r[0]; c <= r[1]; c++ {
			scripts[c] = shared
		}
	}
	return scripts
})

// mix is the script of the characters seen so far.
type mix struct {
	scripts []script
	script  script
}

// add reports whether a character goes with those before it.
func (m *mix) add(r rune) bool {
	if m.scripts == nil {
		m.scripts = scriptOf()
	}
	if uint32(r) >= uint32(len(m.scripts)) || m.scripts[r] == noScript {
		return false
	}
	if s := m.scripts[r]; s != shared {
		if m.script != noScript && m.script != s {
			return false
		}
		m.script = s
	}
	return true
}

// weight counts what tells wide text from a table of numbers.
type weight struct {
	length, ascii, letters, ideographs int
	accented, signs, controls          int // the first two count only beyond ASCII
	rises, falls, repeats              int // from one character to the next
}

func weigh(s String) (w weight) {
	var last rune
	scripts := scriptOf()
	for _, r := range s.Value() {
		switch {
		case r < ' ' && r != '\n' && r != '\t' && r != '\r':
			w.controls++
		case r < 0x80:
			if w.ascii++; r|0x20 >= 'a' && r|0x20 <= 'z' {
				w.letters++
			}
		case int(r) >= len(scripts) || scripts[r] <= shared:
			w.signs++
		case scripts[r] == latin:
			w.accented++
			w.letters++
		default:
			if w.letters++; r >= 0x4e00 && r <= 0xd7ff {
				w.ideographs++
			}
		}
		switch w.length++; {
		case w.length == 1:
		case r > last:
			w.rises++
		case r < last:
			w.falls++
		default:
			w.repeats++
		}
		last = r
	}
	return w
}

// isTable reports whether the characters are unlike text even where a reference vouches for them.
func (w weight) isTable() bool {
	sorted := w.length >= 6 && min(w.rises, w.falls) <= w.length/12
	return w.ascii < w.length && (sorted || w.length >= 4 && (2*w.repeats >= w.length || 4*(w.accented+w.signs+w.controls) > 3*w.length))
}

// isWording reports whether the characters look like words, with nothing else to vouch for them.
func (w weight) isWording() bool {
	sorted := (w.length >= 7 || w.letters < w.length || w.ascii < w.length) && min(w.rises, w.falls) <= w.length/12
	return !sorted && w.controls == 0 && 3*w.repeats < w.length && 3*w.letters >= w.length && 2*(w.accented+2*w.signs) <= w.length
}
