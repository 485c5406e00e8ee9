package cdecl

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rea-conform/rea/internal/testenv"
)

// english reads a type aloud, as the program cdecl does.
func english(t *Type) string {
	var members []string
	for _, m := range t.Members {
		members = append(members, strings.TrimSpace(m.Name+" "+english(m.Type)))
	}
	switch t.Form {
	case Pointer:
		return "pointer to " + english(t.Of)
	case Array:
		return fmt.Sprintf("array %s of %s", bracketed(t.Count), english(t.Of))
	case Function:
		return fmt.Sprintf("%sfunction (%s) returning %s", t.Convention, strings.Join(members, ", "), english(t.Of))
	case Struct, Union, Enum:
		return string(t.Form) + " " + t.Name
	}
	return t.Name
}

func bracketed(e *Expression) string {
	if len(e.Operands) == 2 {
		return "(" + bracketed(&e.Operands[0]) + e.Operator + bracketed(&e.Operands[1]) + ")"
	}
	return e.Number + e.Constant
}

func TestTypesReadAsInC(t *testing.T) {
	for text, want := range map[string]string{
		"long unsigned const int":          "unsigned long",
		"signed":                           "int",
		"char signed":                      "signed char",
		"unsigned __int64":                 "unsigned long long",
		"const struct node * const *":      "pointer to pointer to struct node",
		"char *[0x10]":                     "array 16 of pointer to char",
		"char (*)[4]":                      "pointer to array 4 of char",
		"int[2][N]":                        "array 2 of array N of int",
		"byte[1 << 2 + 3 * 'a' | 010]":     "array ((1<<(2+(3*97)))|8) of byte",
		"int (__stdcall *)(char s[], int)": "pointer to __stdcallfunction (s pointer to char, int) returning int",
		"void (*(*[3])(void))(int)":        "array 3 of pointer to function () returning pointer to function (int) returning void",
	} {
		if got, err := ParseType(text); err != nil || english(got) != want {
			t.Errorf("%s is %s, %v", text, english(got), err)
		}
	}
}

const header = `#ifndef LIST_H
#define LIST_H
#include <stdint.h>
#define WORDS 4
#define BYTES (WORDS * 2) /* of a key */
enum { LEAF, INNER = 1 << 1 };
typedef struct node node, *link;
typedef int (*visit)(link node, void *context);
struct node { link next; char key[BYTES]; union inner { int a; } u; }; // a remark
typedef struct { node first; } __attribute__((packed)) list;
#endif
`

func TestAHeaderIsSplitIntoDeclarations(t *testing.T) {
	declarations, err := ParseHeader(header)
	testenv.Must(t, err)
	got := testenv.Column(declarations, func(d Declaration) string { return fmt.Sprint(d.Line, d.Names()) })
	if want := []string{"6 [LEAF INNER]", "7 [node link]", "8 [visit]", "9 [struct node union inner]", "10 [list]"}; !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
	if key := english(declarations[3].Tags[0].Members[1].Type); key != "array (4*2) of char" || !declarations[4].Typedefs[0].Type.Packed {
		t.Errorf("the key is %s, or the list is not packed", key)
	}
}

func TestWhatWouldBeMisreadIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"\n#pragma pack(1)\nstruct a { int x; };":            "line 2: #pragma pack",
		"#ifdef X\n#endif":                                   `line 1: "#ifdef X" needs`,
		"#define F(x) x":                                     `line 1: "#define F(x) x" needs`,
		"struct a;\nint f(void);":                            `line 2: "int f(void);" declares no type`,
		"struct a {\n int x\n};":                             `line 3: "}" stands where ";" should`,
		"struct a { int x; }\n":                              `line 1: the text ends where ";" should come`,
		"struct a { int x, x; };":                            "line 1: x is in the struct twice",
		"struct { int x; };":                                 "line 1: the declaration gives its type no name",
		"struct a { int x __attribute__((aligned(8))); };":   "line 1: the attribute aligned is not supported",
		"struct a { int x __attribute__((packed)); };":       "line 1: packed must come",
		"typedef unsigned float f;":                          `line 1: "unsigned float" is not a type`,
		"typedef int " + strings.Repeat("*", 100) + " deep;": "line 1: it is nested more deeply",
	} {
		if _, err := ParseHeader(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestWhatIsAcceptedReadsTheSameWhenNormalized(t *testing.T) {
	_, declarations, _ := strings.Cut(header, "enum")
	words := testenv.Column(tokenize("enum"+declarations), func(t token) string { return t.text })
	rapid.Check(t, func(t *rapid.T) {
		mutated := slices.Clone(words)
		for range rapid.IntRange(1, 3).Draw(t, "changes") {
			mutated[rapid.IntRange(0, len(words)-1).Draw(t, "at")] = rapid.SampledFrom(append(words, "", "", "\n", "/*", "'")).Draw(t, "word")
		}
		declarations, _ := ParseHeader(strings.Join(mutated, " "))
		for _, d := range declarations {
			if again, bad := ReadDeclaration(Normalized(d.Text)+";", 1); bad != nil || !slices.Equal(again.Names(), d.Names()) {
				t.Fatalf("%s: %v", d.Text, bad)
			}
		}
	})
}
