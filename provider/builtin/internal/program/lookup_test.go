package program

import (
	"slices"
	"testing"

	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

func TestDemangledNameLeadsToItsSymbol(t *testing.T) {
	for mangled, name := range map[string]string{
		"_ZN1A4initEi":                    "A::init",
		"_ZN1A4initEi.cold":               "A::init.cold",
		"_ZN1AD2Ev":                       "A::~A",
		"_ZN1AplEi":                       "A::operator+",
		"_ZNSaIcEC1Ev":                    "std::allocator<char>::allocator",
		"_ZN1r6gödelEi":                   "r::gödel",
		"_RNvCs6GmmlP4bgsG_1r4main":       "r::main",
		"_RNvCs6GmmlP4bgsG_1ru8gdel_5qa":  "r::gödel",
		"_RNvCs6GmmlP4bgsG_1ru9gre_6ka8i": "r::größe",
	} {
		p := &Program{Tables: &objfile.Tables{Symbols: []objfile.Symbol{{Name: mangled, Addr: 0x1000}}}}
		if listed, _ := p.NameAt(0x1000); listed != name {
			t.Errorf("%s is listed as %s, want %s", mangled, listed, name)
		}
		for _, spelling := range []string{mangled, name, ShortName(name)} {
			if found := p.AddressesNamed(spelling, OrShort); !slices.Equal(found, []uint64{0x1000}) {
				t.Errorf("%s leads to %#x, not to %s", spelling, found, mangled)
			}
		}
	}
}
