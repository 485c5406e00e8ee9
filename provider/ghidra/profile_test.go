//go:build unix

package ghidra

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

func openFixture(t *testing.T, name string, options target.Options) target.Target {
	opened, err := target.Open(testenv.Fixture(t, name), options)
	testenv.Must(t, err)
	return opened
}

func TestProfileInterchangesWithRea(t *testing.T) {
	const digest = "3fc72c9b4b78498fb992b938f8f3389dc670244a293c1d40abf5e1d10162ed3b"
	w := fakeWorld(t)
	ledger := openFixture(t, "ledger-arm64-O1", target.Options{})
	if got := w.bind(ephemeral, ledger).Terms().Profile.Digest; got != digest {
		t.Errorf("bound to %s", got)
	}
	terms, err := emptyWorld(t).provider(ephemeral).Predict(ledger, "12.1.4")
	if err != nil || terms.Profile.Digest != digest {
		t.Errorf("without Ghidra, predicted %s, %v", terms.Profile.Digest, err)
	}
}

func TestProfileVariations(t *testing.T) {
	for name, c := range map[string]struct {
		fixture string
		options target.Options
		change  func(*world)
		want    string // what differs from the profile of a thin arm64 Mach-O
	}{
		"ELF": {fixture: "ledger-x86_64", want: `architecture="x86_64" available_architectures=["x86_64"] target_format="elf"`},
		"PE": {fixture: "ledger-x86_64.exe",
			want: `architecture="x86_64" available_architectures=["x86_64"] executable_role="application" managed=false target_format="pe"`},
		"universal": {fixture: "ledger-universal", options: target.Options{Architecture: target.ARM64},
			want: `available_architectures=["arm64","x86_64"] target_format="mach-o-universal"`},
		"raw": {fixture: "ledger-arm.raw", options: target.Options{Format: target.Raw, Architecture: target.ARM64, EntryPoint: "0X08000"},
			want: `compiler_spec_id="default" entry_point="0x8000" entry_seed="external-entry-and-function-before-analysis-v1" ` +
				`language_id="AARCH64:LE:64:v8A" language_selection="caller-supplied-v1" ` +
				`load_image_evidence="independent-raw-mapping-context-v4" loader="BinaryLoader" target_format="raw-binary"`},
		"language": {change: func(w *world) { w.vars[languageVariable] = "AARCH64:LE:64:v8A" },
			want: `compiler_spec_id="language-default" language_id="AARCH64:LE:64:v8A" language_selection="configured-v1"`},
		"compiler": {change: func(w *world) { w.vars[languageVariable], w.vars[compilerVariable] = "L", "golang" },
			want: `compiler_spec_id="golang" language_id="L" language_selection="configured-v1"`},
		"disabled analyzers": {change: func(w *world) { w.vars[analyzersVariable] = "Stack, DWARF,,Stack" },
			want: `analysis_options={"disabled_analyzers":["DWARF","Stack"]} analyzer_preset="ghidra-default+disabled:DWARF,Stack"`},
		"extensions": {change: func(w *world) {
			w.vars["XDG_CONFIG_HOME"] = w.path("home/config")
			w.write("home/config/ghidra/ghidra_12.1.4_PUBLIC/Extensions/b/extension.properties", "name=Mine\nversion=12.1.4\ncreatedOn=1/2/2026")
			w.write("home/config/ghidra/ghidra_12.1.4_PUBLIC/Extensions/Gone/Module.manifest.uninstalled", "")
			w.write("ghidra/Ghidra/Extensions/Shared/Module.manifest", "")
		}, want: `extensions=[{"created_on":"1/2/2026","name":"Mine","version":"12.1.4"},{"created_on":"","name":"Shared","version":""}]`},
		"heap and deadline": {change: func(w *world) { w.vars[heapVariable], w.vars[deadlineVariable] = "1G", "5000" }},
	} {
		t.Run(name, func(t *testing.T) {
			w := fakeWorld(t)
			opened := openFixture(t, "ledger-arm64-O1", target.Options{})
			plain := w.bind(ephemeral, opened).Terms().Profile
			if c.change != nil {
				c.change(w)
			} else {
				opened = openFixture(t, c.fixture, c.options)
			}
			var got []string
			for _, change := range profile.DiffMembers("", plain.Parameters, w.bind(ephemeral, opened).Terms().Profile.Parameters) {
				got = append(got, fmt.Sprintf("%s=%s", change.Field, change.New))
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got  %s\nwant %s", strings.Join(got, " "), c.want)
			}
		})
	}
}

func TestBadSettingIsNamed(t *testing.T) {
	for variable, value := range map[string]string{
		compilerVariable: "gcc", languageVariable: "x86:LE:64:default", deadlineVariable: "0", heapVariable: "2 GB", "GHIDRA_MAXMEM": "-1",
	} {
		t.Run(variable, func(t *testing.T) {
			w := fakeWorld(t)
			w.vars[variable] = value
			wantFault(t, w.bindError(), fault.ConfigurationInvalid, variable) // the target is raw, so a language is refused
		})
	}
}
