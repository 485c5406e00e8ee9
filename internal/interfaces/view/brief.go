package view

import (
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

func brief(operation string, v canon.Value, names Names) canon.Value {
	switch operation {
	case ops.AnalyzeFunction:
		return canon.Join(briefDossier(v))
	case ops.AnnotateFunction:
		return v.With("dossier", canon.Join(briefDossier(v.Get("dossier"))))
	case ops.ListProcedures, ops.ListStrings, ops.ListNames:
		return canon.Join(pickEach(v, "address", "value"))
	case ops.ProcedureCallers, ops.ProcedureCallees, ops.Xrefs:
		return names.besideEach(v)
	case ops.FindXrefsToName:
		return v.With("xrefs", names.besideEach(v.Get("xrefs")))
	case ops.ResolveCallTargets:
		v = v.With("targets", names.within(v.Get("targets")))
	case ops.GetCallGraph:
		return canon.Join(canon.Object{"graph": briefGraph(v.Get("graph"), names)})
	case ops.TraceCallPath:
		path := pick(v, "start", "goal", "direction", "goal_status", "traversal", "truncated")
		path["traversal_path"] = names.besideEach(v.Get("traversal_path"))
		if v.Get("goal").IsNull() { // the walk itself is the answer
			path["nodes"] = names.within(v.Get("nodes"))
		}
		return canon.Join(path)
	case ops.CompareBinaries:
		return v
	case ops.CompareFunctions:
		v = v.With("dimensions", nil)
	}
	return canon.Join(plain(v))
}

func briefDossier(v canon.Value) canon.Object {
	dossier := pick(v.Get("procedure"), "address", "name", "signature")
	dossier["pseudocode"] = v.Get("pseudocode")
	dossier["callers"] = pickEach(v.Get("callers"), "address", "name")
	dossier["callees"] = pickEach(v.Get("callees"), "address", "name")
	dossier["strings"] = slices.CompactFunc(pickEach(v.Get("referenced_strings"), "address", "value"), canon.Value.Equal)
	if reason := v.Get("facet_availability", "pseudocode", "reason"); reason != nil {
		dossier["pseudocode_unavailable"], dossier["assembly"] = reason, v.Get("assembly")
	}
	return dossier
}

func briefGraph(graph canon.Value, names Names) canon.Object {
	levels := canon.Object{}
	for depth, level := range graph.Members() {
		var nodes canon.Array[canon.Object]
		for _, full := range level.Elements() {
			node := names.beside(full.Get("address"))
			node["calls"] = names.besideEach(full.Get("calls"))
			if full.Get("relationship_coverage", "status").Text() != result.CoverageComplete {
				node["incomplete"] = canon.Value("true")
			}
			nodes = append(nodes, node)
		}
		levels[depth] = nodes
	}
	return levels
}

// plain drops what says where each fact came from, and cuts a function down to its address and name.
func plain(v canon.Value) canon.Node {
	switch {
	case v.IsArray():
		var elements canon.Array[canon.Node]
		for _, element := range v.Elements() {
			elements = append(elements, plain(element))
		}
		return elements
	case !v.IsObject():
		return v
	case v.Get("address") != nil && v.Get("classification") != nil:
		return pick(v, "address", "name")
	case v.Get("terminal") != nil && v.Get("operand_index") != nil:
		return briefKind(v)
	}
	members := canon.Object{}
	for name, member := range v.Members() {
		switch name {
		case "provenance", "evidence", "evidence_links", "decompiler_artifacts", "diagnostics":
		default:
			members[name] = plain(member)
		}
	}
	return members
}

// briefKind keeps a reference's type, and those of its dozen flags that are set.
func briefKind(kind canon.Value) canon.Object {
	set := pick(kind, "type")
	for name, flag := range kind.Members() {
		if flag.String() == "true" && name != "available" && name != "primary" {
			set[name] = flag
		}
	}
	return set
}

func pick(v canon.Value, names ...string) canon.Object {
	picked := canon.Object{}
	for _, name := range names {
		picked[name] = v.Get(name)
	}
	return picked
}

func pickEach(list canon.Value, names ...string) canon.Array[canon.Value] {
	var picked canon.Array[canon.Value]
	for _, element := range list.Elements() {
		picked = append(picked, canon.Join(pick(element, names...)))
	}
	return picked
}
