package testenv

import (
	"os"
	"testing"
)

// Must ends the test if a step failed.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Content returns what a file holds.
func Content(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	Must(t, err)
	return string(text)
}

// Column returns one cell of each row.
func Column[Row, Cell any](rows []Row, cell func(Row) Cell) []Cell {
	cells := make([]Cell, len(rows))
	for i, row := range rows {
		cells[i] = cell(row)
	}
	return cells
}
