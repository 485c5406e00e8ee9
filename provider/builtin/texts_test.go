package builtin

import (
	"slices"
	"testing"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/testenv"
)

func inEachBuildOfTexts(t *testing.T, check func(*testing.T, subject)) {
	for _, file := range []string{"texts.so", "texts-offsets.so", "texts-arm64.so", "texts-fixed"} {
		t.Run(file, func(t *testing.T) { check(t, linked(t, file)) })
	}
}

// stringAt returns the address of the one string that is exactly text.
func (s subject) stringAt(text string) string {
	s.Helper()
	rows := ask[[]result.Row](s, ops.SearchStrings, args{"pattern": text})
	if rows = slices.DeleteFunc(rows, func(row result.Row) bool { return row.Value != text }); len(rows) != 1 {
		s.Fatalf("%q is found as %v", text, rows)
	}
	return rows[0].Address
}

func (s subject) uses(address string) (sources, texts []string) {
	for _, use := range ask[result.Uses](s, ops.FindUses, args{"address": address}).Uses {
		sources, texts = append(sources, use.Source), append(texts, use.Text)
	}
	return sources, texts
}

func TestTextInAnyScriptAndOfAnyLength(t *testing.T) {
	inEachBuildOfTexts(t, func(t *testing.T, s subject) {
		for function, text := range map[string]string{
			"letter": "q", "format": "%s", "persian": "نمی\u200cشود", "utf16": "Дверь открыта", "chinese": "门是开着的",
			"hindi": "दरवाज़ा खुला है", "emoji": "door 🚪 open", "utf32": "Η πόρτα είναι ανοιχτή",
		} {
			d, _ := s.dossier(function)
			equal(t, function, values(d.ReferencedStrings), text)
			equal(t, text, s.holders(ask[[]string](s, ops.Xrefs, args{"address": s.stringAt(text)})), function)
		}
		d, _ := s.dossier("numbers")
		equal(t, "tables of numbers", values(d.ReferencedStrings))
	})
}

func TestAReferenceToATailUsesTheString(t *testing.T) {
	s := linked(t, "texts.so")
	start := s.stringAt("warning: the door is open")
	equal(t, "xrefs", s.holders(ask[[]string](s, ops.Xrefs, args{"address": start})), "tail", "whole")
	_, texts := s.uses(start)
	equal(t, "texts", texts, "", "the door is open")
	d, _ := s.dossier("tail")
	equal(t, "the tail", values(d.ReferencedStrings), "the door is open")
	if got := d.ReferencedStrings[0].Address; offset(t, got) != offset(t, start)+9 {
		t.Errorf("the tail of %s is at %s", start, got)
	}
	d, _ = s.dossier("empty")
	equal(t, "the terminator", values(d.ReferencedStrings))
}

func TestAPointerIsUsedThroughItsTable(t *testing.T) {
	inEachBuildOfTexts(t, func(t *testing.T, s subject) {
		for text, function := range map[string]string{"shut tight": "state", "off its hinges": "state", "too small": "size", "too large": "size"} {
			pointers, _ := s.uses(s.stringAt(text))
			if len(pointers) != 1 {
				t.Fatalf("%q is used at %v", text, pointers)
			}
			users, _ := s.uses(pointers[0])
			equal(t, text, s.holders(users), function)
		}
	})
}

// A search takes a short cut where it can, which must not change what it finds.
func TestSearchAgreesWithTheList(t *testing.T) {
	inEachBuildOfTexts(t, func(t *testing.T, s subject) {
		for _, pattern := range []string{"DOOR", "open", "too ", "%s"} {
			found := func(mode string) []string {
				return testenv.Column(ask[[]result.Row](s, ops.SearchStrings, args{"pattern": pattern, "mode": mode}), func(row result.Row) string { return row.Address })
			}
			if equal(t, pattern, found("literal"), found("regex")...); len(found("regex")) == 0 {
				t.Errorf("%q is not found", pattern)
			}
		}
	})
}
