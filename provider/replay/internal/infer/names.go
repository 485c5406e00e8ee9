package infer

import (
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// matches returns every symbol that any provider might take a name for.
func (f *Facts) matches(name string) []result.NameRow {
	rows := slices.DeleteFunc(decoded[result.NameRow](f.names().endingIn(name)), func(row result.NameRow) bool {
		return row.Value != name && !strings.HasSuffix(row.Value, "::"+name)
	})
	if len(rows) == 0 {
		return nil
	}
	return rows
}

// named returns the one thing that all the matches stand for, if the provider surely takes the name for it.
func (f *Facts) named(name string, matches []result.NameRow, isFunction bool) (thing string) {
	taken := false
	for _, match := range matches {
		meant := f.meaning(match, matches, isFunction)
		if meant == "" || thing != "" && meant != thing {
			return ""
		}
		thing, taken = meant, taken || f.takes(name, match, isFunction)
	}
	if !taken {
		return ""
	}
	return thing
}

// takes reports whether a symbol answers to a name: its whole one, an import's without the library, or a function's short one.
func (f *Facts) takes(name string, symbol result.NameRow, isFunction bool) bool {
	_, bare, _ := strings.Cut(symbol.Value, "::")
	if name == symbol.Value || name == bare && symbol.Symbol.External && f.followsStubs {
		return true
	}
	if !isFunction || !symbol.Symbol.Primary || strings.ContainsAny(name, ":() ") {
		return false
	}
	// Only the provider knows where the namespaces end, and a signature shows it.
	info := f.find(ops.ProcedureInfo, with("procedure", symbol.Address))
	return info != nil && strings.Contains(info.Result.Get("signature").Text(), " "+name+"(")
}

// meaning returns the address that one match stands for.
func (f *Facts) meaning(symbol result.NameRow, matches []result.NameRow, isFunction bool) string {
	function := f.procedureAt(symbol.Address)
	switch {
	case function == nil && (isFunction || f.followsStubs && !f.ghidra && !symbol.Symbol.External): // to builtin, a slot stands for its import
		return ""
	case function == nil || !function.Procedure.Thunk || !f.followsStubs:
		return symbol.Address
	}
	next, last := f.thunkTargets(function)
	if last == nil {
		return ""
	}
	labels := decoded[result.NameRow](f.names().at(symbol.Address))
	primary := slices.IndexFunc(labels, func(row result.NameRow) bool { return row.Symbol.Primary })
	if primary < 0 {
		return ""
	}
	source, segment := labels[primary].Symbol.Source, ""
	if s := f.segmentAt(symbol.Address); s != nil {
		segment = s.Name
	}
	lastMatches := slices.IndexFunc(matches, func(row result.NameRow) bool { return row.Address == last.Address })
	_, imported, _ := strings.Cut(last.Value, "::")
	switch toImport := next.Procedure.External; {
	case f.ghidra && source == "default" && lastMatches >= 0: // it only borrows the name
		return f.meaning(matches[lastMatches], nil, isFunction)
	case f.ghidra && toImport && (segment == result.ExternalSpace || source == "imported" && function.Value == imported),
		!f.ghidra && toImport && source == "analysis" && len(labels) == 1 && function.Value == imported:
		return last.Address
	case !last.Procedure.External && (segment == ".text" || segment == "__text"): // no linker's stub
		return symbol.Address
	}
	return ""
}

func (f *Facts) procedureAt(entry string) *result.ProcedureRow {
	if l := f.procedures(); l != nil {
		if rows := decoded[result.ProcedureRow](l.at(entry)); len(rows) == 1 {
			return &rows[0]
		}
	}
	return nil
}

// thunkTargets returns the function that a thunk jumps to, and the one that it leads to in the end.
func (f *Facts) thunkTargets(thunk *result.ProcedureRow) (next, last *result.ProcedureRow) {
	const maxHops = 8
	last = thunk
	for hop := 0; last != nil && last.Procedure.Thunk; hop++ {
		if hop == maxHops || last.Procedure.ThunkTarget == nil {
			return nil, nil
		}
		if last = f.procedureAt(*last.Procedure.ThunkTarget); hop == 0 {
			next = last
		}
	}
	return next, last
}

// respelled returns the listed name that the provider tries in place of one that it lacks, as for puts@plt.
func (f *Facts) respelled(name string) string {
	unversioned, version, _ := strings.Cut(name, "@")
	// Ghidra also knows an import by its mangled or decorated name, which no list shows.
	mangled := strings.HasPrefix(strings.TrimLeft(name, "_"), "Z") || strings.HasPrefix(name, "_R") || strings.HasPrefix(name, "Ordinal_")
	if !f.followsStubs || mangled || strings.ContainsAny(name, "?$( :") || version != "" && version[0] <= '9' {
		return ""
	}
	for _, spelling := range []string{unversioned, "_" + unversioned} {
		// Both providers try the names that the file states. Ghidra also tries those that it made.
		if matches := f.matches(spelling); matches != nil {
			stated := slices.ContainsFunc(matches, func(row result.NameRow) bool { return row.Value == spelling && row.Symbol.Source == "imported" })
			if !stated && !f.ghidra && !f.hasSlotFor(spelling) {
				return ""
			}
			known, _ := lookup.Respell(name, []string{spelling})
			return known
		}
	}
	return ""
}

// hasSlotFor reports whether builtin lists a slot for an import, whose name has the import's as the file states it.
func (f *Facts) hasSlotFor(name string) bool {
	return slices.ContainsFunc(decoded[result.NameRow](f.names().holding(`"value":"PTR_`+name+"_")), func(row result.NameRow) bool {
		return strings.LastIndexByte(row.Value, '_') == len("PTR_"+name) && row.Symbol.Source == "analysis"
	})
}

// Unlisted returns a function's name in a question that the recorded lists lack, and the nearest names that they have.
func (f *Facts) Unlisted(parameters canon.Value) (name string, nearest []string) {
	name = parameters.Get("procedure").Text()
	if _, err := result.ParseAddress(name); name == "" || err == nil || f.names() == nil || f.procedures() == nil || f.matches(name) != nil || f.function(name) != "" {
		return "", nil
	}
	var known []string
	for _, row := range f.procedures().rows() {
		known = append(known, row.Value)
	}
	return name, lookup.Nearest(name, known)
}
