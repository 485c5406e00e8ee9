package render

import (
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
