package display

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// TakesEscapes reports whether w is a terminal that can redraw a line.
func TakesEscapes(w io.Writer) bool { return IsTerminal(w) && os.Getenv("TERM") != "dumb" }

// TakesColour reports whether w is a terminal whose user has not turned colour off.
func TakesColour(w io.Writer) bool { return TakesEscapes(w) && os.Getenv("NO_COLOR") == "" }

// Redraw replaces the current line of a terminal that TakesEscapes with as much of text as fits. Empty text erases it.
func Redraw(terminal io.Writer, text string) {
	width := 80
	if file, ok := terminal.(*os.File); ok {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns >= 2 {
			width = columns
		}
	}
	fmt.Fprintf(terminal, "\r\x1b[K%.*s", width-1, Escape(text))
}
