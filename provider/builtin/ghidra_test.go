package builtin_test

import (
	"testing"

	"github.com/rea-conform/rea/provider/builtin"
	"github.com/rea-conform/rea/provider/ghidra"
)

func TestCorpusCallsAgreeWithGhidra(t *testing.T) {
	builtin.CompareCallsWith(t, ghidra.New(ghidra.Options{}))
}
