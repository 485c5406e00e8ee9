package ghidra

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// extension is an installed Ghidra extension, as a profile names it.
type extension struct {
	Name      string `json:"name"`
	Version   string `json:"version"`
	CreatedOn string `json:"created_on"`
	Content   string `json:"content"` // a digest of its files

	dir  string
	user bool // in the user's settings folder, not in the installation
}

// extensions lists what Ghidra would load from the installation and from the user's settings.
func (in *installation) extensions(env environment) []extension {
	var found []extension
	add := func(folder string, user bool) {
		for _, dir := range subfolders(folder) {
			if isFile(filepath.Join(dir, "Module.manifest.uninstalled")) || !user && !isModule(dir) {
				continue
			}
			p, _ := readProperties(filepath.Join(dir, "extension.properties"))
			found = append(found, extension{
				Name: cmp.Or(p.first("name"), filepath.Base(dir)), Version: p.first("version"), CreatedOn: p.first("createdOn"), dir: dir, user: user,
			})
		}
	}
	add(in.path("Ghidra/Extensions"), false)
	if settings := in.userSettings(env); settings != "" {
		add(filepath.Join(settings, "Extensions"), true)
	}
	slices.SortStableFunc(found, func(a, b extension) int { return strings.Compare(a.Name, b.Name) })
	return found
}

// moduleGroups are the folders of Ghidra's own modules, in the order of its class path.
var moduleGroups = []string{"Ghidra/Framework", "Ghidra/Configurations", "Ghidra/Features", "Ghidra/Debug", "Ghidra/Processors", "GPL"}

func isModule(dir string) bool { return isFile(filepath.Join(dir, "Module.manifest")) }

// classPath lists the jars in the order that GhidraLauncher adds them. Given to the JVM at once,
// and not through Ghidra's class loader, they can be served from a class-data archive.
func (s *setup) classPath() []string {
	// Ghidra finds its own folder from the first entry.
	utility := s.path("Ghidra/Framework/Utility/lib/Utility.jar")
	paths := []string{utility}
	if patch := s.path("Ghidra/patch"); len(subfolders(patch)) > 0 {
		paths = append(paths, patch)
	}
	paths = append(paths, glob(below(s.dir, "Ghidra/patch/*.jar"))...)
	var modules, fat []string
	for _, group := range moduleGroups {
		modules = append(modules, slices.DeleteFunc(subfolders(s.path(group)), func(dir string) bool { return !isModule(dir) })...)
	}
	for _, e := range s.extensions {
		modules = append(modules, e.dir)
	}
	for _, module := range modules {
		manifest, _ := userfile.ReadText(filepath.Join(module, "Module.manifest"))
		for _, jar := range glob(below(module, "lib/*.jar", "libs/*.jar")) {
			switch {
			case jar == utility:
			case declaresFat(string(manifest), filepath.Base(jar)):
				fat = append(fat, jar)
			default:
				paths = append(paths, jar)
			}
		}
	}
	return append(paths, fat...)
}

// declaresFat reports whether a jar bundles other libraries, whose own jars must come first.
func declaresFat(manifest, jar string) bool {
	for line := range strings.Lines(manifest) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "FAT JAR:"); ok && filepath.Base(strings.TrimSpace(name)) == jar {
			return true
		}
	}
	return false
}
