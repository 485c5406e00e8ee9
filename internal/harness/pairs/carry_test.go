package pairs

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/core/carry"
	"github.com/rea-conform/rea/internal/testenv"
)

// places returns the address of each symbol of some kinds whose name no other has. It knows only position-independent ELF files.
func places(t *testing.T, path string, kinds ...elf.SymType) map[string]result.Address {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	all, err := file.Symbols()
	testenv.Must(t, err)
	found, seen := map[string]result.Address{}, map[string]bool{}
	for _, s := range all {
		if seen[s.Name] {
			delete(found, s.Name)
		} else if s.Size > 0 && !strings.Contains(s.Name, ".") && slices.Contains(kinds, elf.ST_TYPE(s.Info)) {
			found[s.Name] = result.Address{Offset: 0x100000 + s.Value}
		}
		seen[s.Name] = true
	}
	return found
}

func TestCarriedNamesAreThoseOfTheSymbols(t *testing.T) {
	folder := generatedRelease(t)
	var facts []annotations.Fact
	for name, address := range places(t, filepath.Join(folder, "old.sym"), elf.STT_FUNC, elf.STT_OBJECT) {
		facts = append(facts, annotations.Fact{Key: annotations.Key{Address: address, Kind: annotations.Name}, Value: name})
	}
	olds, err := new(annotations.Set).With(facts...)
	testenv.Must(t, err)
	s, handles := open(t, filepath.Join(folder, "old"), filepath.Join(folder, "new"))
	comparison, err := s.Match(t.Context(), handles[0], handles[1])
	testenv.Must(t, err)
	newer, err := target.Open(filepath.Join(folder, "new"), target.Options{})
	testenv.Must(t, err)
	file := annotations.NewFile(filepath.Join(folder, "new.rea"), newer.Identity)
	receipt, err := carry.Into(file, "new.rea", olds, comparison)
	testenv.Must(t, err)
	news, err := file.Read()
	testenv.Must(t, err)
	truth := places(t, filepath.Join(folder, "new.sym"), elf.STT_FUNC, elf.STT_OBJECT)
	for _, fact := range news.Facts() {
		if truth[fact.Value] != fact.Address {
			t.Errorf("%s went to %s, and is at %s", fact.Value, fact.Address, truth[fact.Value])
		}
	}
	if news.Len() != receipt.Carried || receipt.Carried+len(receipt.Unplaced) != len(facts) || 4*receipt.Carried < 3*len(facts) || news.NameAt(truth["g3"]) != "g3" {
		t.Errorf("of %d names, the file has %d, with the receipt %+v", len(facts), news.Len(), receipt)
	}
}
