package annotations

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

var (
	binary = target.Identity{SHA256: strings.Repeat("ab", 32), Architecture: target.AMD64}
	head   = "rea-annotations 1\ntarget sha256:" + binary.SHA256 + "\n"
)

func fact(offset int, kind Kind, value string) Fact {
	return Fact{Key: Key{Address: result.Address{Offset: uint64(offset)}, Kind: kind}, Value: value}
}

func parsed(t testing.TB, entries string) *Set {
	t.Helper()
	set, _, err := Parse(head + entries)
	testenv.Must(t, err)
	return set
}

func TestAnyTextComesBackWhole(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.SampledFrom([]rune("\"\\\n\r\t #/*;a é名\u202e\u00a0"))))
	rapid.Check(t, func(t *rapid.T) {
		given := fact(0x10, rapid.SampledFrom([]Kind{Name, Comment, InlineComment}).Draw(t, "kind"), text.Draw(t, "text"))
		set, err := (*Set)(nil).With(given)
		if err != nil {
			if given.Kind != Name && !strings.Contains(given.Value, "\x00") {
				t.Fatal(err)
			}
			return
		}
		read, _, err := Parse(string(set.Format(SubjectOf(binary))))
		if err != nil || read.Get(given.Key) != given.Value || read.Digest() != set.Digest() {
			t.Fatalf("got %q, %v", read.Get(given.Key), err)
		}
	})
}

func TestTheDigestIsOfTheMeaning(t *testing.T) {
	const usual = "struct a { int x; };\n0x10 name f\n0x10 signature int f(char *s)\n0x20 type struct a *\n"
	want := parsed(t, usual).Digest()
	for _, same := range []string{
		"0x020\ttype  struct a*\r\n\r\n# why\n0X10 signature int f(char* s);\nstruct a {\n  int x; /* y */\n};",
		"# a remark\r" + strings.ReplaceAll(usual, "\n", "\r"),
		usual + usual + "struct a;",
		strings.Replace(usual, "int f(", "int older(", 1),
	} {
		if parsed(t, same).Digest() != want {
			t.Errorf("another digest for %q", same)
		}
	}
	for _, change := range [][2]string{{"int x", "int y"}, {"name f", "name g"}, {"*s", "*t"}, {"0x20", "0x21"}, {"a *", "a"}} {
		if parsed(t, strings.Replace(usual, change[0], change[1], 1)).Digest() == want {
			t.Errorf("the same digest after %q", change)
		}
	}
	plain := profile.New(profile.Provider{ID: "p"}, struct{ A int }{1})
	if annotated := parsed(t, usual).Profile(plain); annotated.Digest == plain.Digest || Plain(annotated).Digest != plain.Digest {
		t.Error("the annotations are not a parameter of the profile")
	}
	if parsed(t, "# nothing yet\n").Profile(plain).Digest != plain.Digest {
		t.Error("an empty set moved the profile")
	}
}

func TestAFaultNamesItsLine(t *testing.T) {
	for entries, want := range map[string]string{
		"0x10 name a\n\n0x10 name b":                   "line 5: line 3 gives 0x10 name another value",
		"struct a {\nint x;\n};\nstruct a { int y; };": "line 6: line 3 declares struct a in another way",
		"0x10 name two words":                          "line 3: the name \"two words\" holds a space",
		"0x10 nam a":                                   "line 3: \"nam\" is not one of",
		"0x10 name":                                    "line 3: the name is missing",
		"main name a":                                  "line 3: \"main\" cannot begin an entry",
		"0x10 comment \"open":                          "line 3: text that begins with a quote",
		"0x10 comment caf\xe9":                         "line 3: names and comments cannot hold",
		"0x10 signature int":                           "line 3: the signature \"int\" cannot be read: a prototype",
		"0x10 type int; int y":                         "line 3: the type \"int; int y\" cannot be read",
		"0x10 variable local_8 comment x":              "line 3: a variable has a name and a type",
		"\nstruct a { int x;\n0x10 name a":             "line 5: \"0x10\" stands where a type should",
		"struct a b;":                                  "line 3: this declares a variable",
		"<<<<<<< HEAD":                                 "line 3: a merge left this marker",
		"rea-annotations 2":                            "line 3: the format has version \"2\"",
	} {
		if _, _, err := Parse(head + entries); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", entries, err, want)
		}
	}
}

func TestRemarksOutliveEdits(t *testing.T) {
	set, err := parsed(t, "# one\nstruct a { int x; };\n# two\n0x20 name b\n# three\n0x10 name a\n# four\n").With(fact(0x20, Name, "c"), fact(0x10, Name, ""))
	testenv.Must(t, err)
	declarations, err := ParseDeclarations("struct a {\n  long x;\n};")
	testenv.Must(t, err)
	want := head + "\n# one\nstruct a {\n  long x;\n}; // struct a\n\n# 0x20\n# two\n0x20 name c\n\n# four\n# three\n"
	got := string(set.Declare(declarations...).Format(Subject{SHA256: binary.SHA256}))
	if again := parsed(t, got[len(head):]).Format(Subject{SHA256: binary.SHA256}); got != want || string(again) != want {
		t.Errorf("got\n%s\nand then\n%s", got, again)
	}
}

func TestANewDeclarationLosesNoOtherType(t *testing.T) {
	before := parsed(t, "enum status { OK, BROKEN };\ntypedef struct node { int a; } node_t;\n")
	for text, lost := range map[string]string{
		"enum verdict { OK, WRONG };":             "enum status",
		"struct node { long a; };":                "node_t",
		"enum one { SAME }; enum two { SAME };":   "enum one",
		"enum status { OK };":                     "",
		"typedef struct node { long a; } node_t;": "",
		"struct node;":                            "",
	} {
		declared, err := ParseDeclarations(text)
		testenv.Must(t, err)
		after, err := before.Apply(Change{Declared: declared})
		if lost == "" && (err != nil || after.Len() != 2) || lost != "" && !strings.Contains(fmt.Sprint(err), "the type "+lost+" would be lost") {
			t.Errorf("%s: %v", text, err)
		}
	}
	declared, _ := ParseDeclarations("struct node { long a; };")
	if _, err := before.Apply(Change{Undeclared: []string{"node_t"}, Declared: declared}); err != nil {
		t.Errorf("with the typedef removed: %v", err)
	}
}

func TestPrototypesNameTheirFunctions(t *testing.T) {
	for prototype, want := range map[string]string{
		"char *find(char *s)": "find", "void (*signal(int, void (*)(int)))(int)": "signal", "int Lock::open(void)": "Lock::open",
		"__attribute__((noreturn)) void die (void)": "die", "int main.check(int)": "main.check", "int FUN_00101139(int)": "",
	} {
		if got := parsed(t, "0x10 signature "+prototype).NameAt(result.Address{Offset: 0x10}); got != want {
			t.Errorf("%s names %q", prototype, got)
		}
	}
}

func TestChangesToDifferentFunctionsMergeInGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("no git")
	}
	base := parsed(t, "0x10 name a\n0x20 name b\n0x30 name c\n")
	for _, c := range []struct {
		ours, theirs Fact
		flag         string
	}{
		{fact(0x10, Name, "x"), fact(0x20, Name, "y"), "-q"},
		{fact(0x10, Comment, "x"), fact(0x20, Name, "y"), "-q"},
		{fact(0x18, Name, "x"), fact(0x20, Name, "y"), "-q"},
		{fact(0x18, Name, "x"), fact(0x10, Comment, "y"), "-q"},
		{fact(0x10, Name, ""), fact(0x20, Name, "y"), "-q"},
		{fact(0x18, Comment, "same"), fact(0x19, Comment, "same"), "--union"}, // git cannot order two new blocks in one gap
	} {
		merge := exec.Command("git", "merge-file", "-p", c.flag)
		for i, facts := range [][]Fact{{c.ours}, nil, {c.theirs}} {
			side, _ := base.With(facts...)
			path := filepath.Join(t.TempDir(), fmt.Sprint(i))
			testenv.Must(t, os.WriteFile(path, side.Format(SubjectOf(binary)), 0o600))
			merge.Args = append(merge.Args, path)
		}
		text, err := merge.Output()
		merged, _, _ := Parse(string(text))
		if want, _ := base.With(c.ours, c.theirs); err != nil || merged.Digest() != want.Digest() {
			t.Errorf("%v and %v: %v\n%s", c.ours, c.theirs, err, text)
		}
	}
}

func add(file *File, offset int) error {
	_, err := file.Update(func(s *Set) (*Set, error) { return s.With(fact(offset, Name, "n")) })
	return err
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.rea")
	var writers sync.WaitGroup
	for writer := range 16 {
		writers.Go(func() {
			for round := range 4 {
				if err := add(NewFile(path, binary), writer*4+round); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if set, err := NewFile(path, binary).Read(); set.Len() != 64 {
		t.Errorf("%d facts, %v", set.Len(), err)
	}
}

func TestAKilledWriterLosesNoAcknowledgedEdit(t *testing.T) {
	t.Parallel()
	path, held := filepath.Join(t.TempDir(), "notes.rea"), 0
	testenv.KillWriter(t, path, func(path string, _ int) error {
		_, err := NewFile(path, binary).Update(func(s *Set) (*Set, error) { return s.With(fact(s.Len(), Name, "n")) })
		return err
	}, func() { // each writer acknowledges one edit before it is killed
		set, err := NewFile(path, binary).Read()
		if set.Len() <= held || set.Facts()[set.Len()-1].Address.Offset != uint64(set.Len()-1) {
			t.Errorf("%d facts after %d, %v", set.Len(), held, err)
		}
		held = set.Len()
	})
}

func TestAHandEditDuringAnUpdateIsKept(t *testing.T) {
	file := NewFile(filepath.Join(t.TempDir(), "notes.rea"), binary)
	byHand := sync.OnceValue(func() error { return os.WriteFile(file.Path(), []byte(head+"0x20 name b\n"), 0o600) })
	set, err := file.Update(func(s *Set) (*Set, error) {
		testenv.Must(t, byHand())
		return s.With(fact(0x10, Name, "a"))
	})
	if set.Len() != 2 {
		t.Errorf("%d facts, %v", set.Len(), err)
	}
}

func TestAFileOfAnotherTargetIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.rea")
	testenv.Must(t, add(NewFile(path, binary), 1))
	before := testenv.Content(t, path)
	for _, other := range []target.Identity{{SHA256: strings.Repeat("cd", 32), Architecture: target.AMD64}, {SHA256: binary.SHA256, Architecture: target.ARM64}} {
		if err := add(NewFile(path, other), 2); !fault.Is(err, fault.IntegrityMismatch) || testenv.Content(t, path) != before {
			t.Errorf("%v: %v", other, err)
		}
	}
}

func BenchmarkRead10000(b *testing.B) {
	text := head
	for i := range 10_000 {
		text += fmt.Sprintf("%#x name function_%d\n", 0x100000+i*16, i)
	}
	for b.Loop() {
		set, _, _ := Parse(text)
		set.Digest()
	}
}

func TestAFileOfAnotherTargetPointsToCarrying(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.rea")
	testenv.Must(t, os.WriteFile(path, []byte("rea-annotations 1\ntarget sha256:"+strings.Repeat("a", 64)+"\n"), 0o600))
	if _, err := NewFile(path, target.Identity{SHA256: strings.Repeat("b", 64)}).Read(); err == nil || !strings.Contains(fault.From(err).Remediation.Action, "--carry") {
		t.Errorf("got %+v", err)
	}
}

func TestTheFrozenSampleOpensWhole(t *testing.T) {
	text := testenv.Content(t, "../../testdata/stored/annotations-v1/ledger.rea")
	set, subject, err := Parse(text)
	testenv.Must(t, err)
	if comment := set.Get(fact(0x100000638, Comment, "").Key); set.Len() != 7 || comment != "Says \"how much\",\nin percent: 百分比" {
		t.Errorf("%d entries, and the comment %q", set.Len(), comment)
	}
	if got := string(set.Format(subject)); got != text {
		t.Errorf("it is written back as\n%s", got)
	}
	// Snapshot files and transcripts hold this digest in their profiles.
	if want := "d82c5d6d1a536a757486a1e2823e1cee64f9d4409b38cc1298244e932849947b"; set.Digest() != want {
		t.Errorf("its digest has moved to %s", set.Digest())
	}
}
