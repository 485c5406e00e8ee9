package ghidra

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin"
)

// outline is what the built-in provider reads from the target, as Outline.java takes it.
// Addresses are signed, since Java's are.
type outline struct {
	Base     int64          `json:"base"`
	CodeRead bool           `json:"codeRead"`
	Routines []routine      `json:"routines"`
	Texts    []outlineText  `json:"texts"`
	TextUses []int64        `json:"textUses"`
	Links    []indirectRef  `json:"links"`
	Linkage  *linkageTables `json:"linkage,omitzero"`
}

type routine struct {
	Entry int64   `json:"entry"`
	Name  string  `json:"name,omitzero"`
	Stub  bool    `json:"stub,omitzero"`
	Code  []int64 `json:"code"`
}

type outlineText struct {
	Address    int64  `json:"address"`
	Length     int    `json:"length"`
	Encoding   string `json:"encoding"`
	Terminated bool   `json:"terminated"`
}

type indirectRef struct {
	From   int64  `json:"from"`
	To     int64  `json:"to"`
	Import string `json:"imported,omitzero"`
	Source string `json:"source"`
}

type linkageTables struct {
	Imports []linkedSymbol `json:"imports"`
	Exports []linkedSymbol `json:"exports"`
}

type linkedSymbol struct {
	Name    string `json:"name"`
	Address string `json:"address,omitzero"`
	Kind    string `json:"kind"`
	Library string `json:"library,omitzero"`
}

// outlineVersion moves with any contract of the built-in provider, since a change in its reading changes Ghidra's answers.
var outlineVersion = sync.OnceValue(func() string {
	// Without a target, the profile holds the contracts alone. Bind reads nothing, and cannot fail.
	contracts, _ := builtin.New().Bind(target.Target{})
	return builtin.ID + "-" + contracts.Terms().Profile.Digest[:16]
})

// writeOutline leaves the outline in the scratch folder. A file that only Ghidra can read gets an empty one.
func (s *start) writeOutline(ctx context.Context, folder scratch) error {
	var o outline
	read, err := builtin.ReadOutline(ctx, s.target)
	switch {
	case err == nil:
		o = newOutline(read)
		// Under a chosen language the instructions may be others than those that were read.
		o.CodeRead = o.CodeRead && s.settings.language == ""
	case !fault.Is(err, fault.UnsupportedTarget):
		return err
	}
	text, err := json.Marshal(o, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = os.WriteFile(filepath.Join(string(folder), "outline.json"), text, 0o600)
	}
	if err != nil {
		return fault.File("write to", tempDir(s.env), err)
	}
	return nil
}

func newOutline(read *builtin.Outline) outline {
	o := outline{Base: int64(read.Base), CodeRead: read.CodeRead, Linkage: &linkageTables{}}
	for _, f := range read.Functions {
		r := routine{Entry: int64(f.Entry), Name: f.Name, Stub: f.Stub}
		for _, code := range f.Code {
			r.Code = append(r.Code, int64(code.Start), int64(code.End))
		}
		o.Routines = append(o.Routines, r)
	}
	for _, s := range read.Strings {
		o.Texts = append(o.Texts, outlineText{int64(s.Address), s.Length, s.Encoding, s.Terminated})
	}
	for _, use := range read.StringRefs {
		o.TextUses = append(o.TextUses, int64(use.From), int64(use.To))
	}
	for _, ref := range read.IndirectRefs {
		o.Links = append(o.Links, indirectRef{int64(ref.From), int64(ref.To), ref.Import, ref.Source})
	}
	for _, i := range read.Imports {
		o.Linkage.Imports = append(o.Linkage.Imports, linkedSymbol{Name: i.Name, Kind: i.Kind, Library: i.Library})
	}
	for _, e := range read.Exports {
		o.Linkage.Exports = append(o.Linkage.Exports, linkedSymbol{e.Name, result.FormatAddress(e.Address), e.Kind, e.Library})
	}
	return o
}
