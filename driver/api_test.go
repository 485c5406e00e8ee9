package driver_test

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
)

var internalType = regexp.MustCompile(regexp.QuoteMeta(module) + `(/[\w-]+)*/internal(/[\w-]+)*\.\w+`)

func TestNoPublicSignatureNeedsAnInternalType(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-export", "-f", "{{.ImportPath}} {{.Export}}", module+"/...").Output()
	testenv.Must(t, err)
	exports := map[string]string{}
	for line := range strings.Lines(string(listed)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	examined := 0
	for path := range exports {
		if !strings.HasPrefix(path, module) || strings.Contains(path, "/internal/") {
			continue
		}
		public, err := compiled.Import(path)
		testenv.Must(t, err)
		for _, name := range public.Scope().Names() {
			for _, object := range visible(public.Scope().Lookup(name)) {
				examined++
				if needed := internalType.FindString(signature(object)); needed != "" {
					t.Errorf("%s.%s: %s needs %s", path, name, object.Name(), needed)
				}
			}
		}
	}
	if examined == 0 {
		t.Error("no public name was found")
	}
}

// visible returns an exported object, and the fields and methods that an outsider can use through it.
func visible(object types.Object) (objects []types.Object) {
	if !object.Exported() {
		return nil
	}
	objects = append(objects, object)
	if _, isType := object.(*types.TypeName); !isType {
		return objects
	}
	if record, ok := object.Type().Underlying().(*types.Struct); ok {
		for field := range record.Fields() {
			if field.Exported() || field.Embedded() {
				objects = append(objects, field)
			}
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		objects = append(objects, visible(method.Obj())...)
	}
	return objects
}

// signature spells an object's type, and what it stands for if that has no private part.
func signature(object types.Object) string {
	text := types.Unalias(object.Type()).String()
	if _, isStruct := object.Type().Underlying().(*types.Struct); !isStruct {
		text += " " + object.Type().Underlying().String()
	}
	return text
}
