package generate

import (
	"fmt"
	"strings"
)

const prelude = `#define KEEP __attribute__((used))
#ifdef __clang__
#define WHOLE __attribute__((used, noinline))
#else
#define WHOLE __attribute__((used, noipa))
#endif
#ifdef __cplusplus
#define PUBLIC_DATA extern PUBLIC
extern "C" {
#else
#define PUBLIC_DATA PUBLIC
#endif
static volatile int gate KEEP, sink KEEP;
static const void *volatile shown KEEP;
`

// source writes the program out. It includes no header, so any compiler can build it for any system.
func (p *program) source() string {
	var b strings.Builder
	var public, imported string
	if p.format == pe && p.library {
		public = " __declspec(dllexport)"
	}
	if p.format == pe && p.noStubs {
		imported = " __declspec(dllimport)"
	}
	fmt.Fprintf(&b, "/* Generated from seed %d. It is there to be analysed, not run. */\n#define PUBLIC%s\n#define IMPORT%s\n%s", p.seed, public, imported, prelude)
	for _, name := range numberImports {
		fmt.Fprintf(&b, "IMPORT int %s(int);\n", name)
	}
	for _, name := range textImports {
		fmt.Fprintf(&b, "IMPORT int %s(const char *);\n", name)
	}
	fmt.Fprintf(&b, "IMPORT __attribute__((noreturn)) void %s(int);\n", fatalImport)
	for _, f := range p.functions {
		if !f.Entry {
			fmt.Fprintf(&b, "%s;\n", f.heading())
		}
	}
	fmt.Fprintf(&b, "%s\n#ifdef __cplusplus\n}\n#endif\n", strings.Join(p.data, "\n"))
	for _, i := range p.Perm(len(p.functions)) {
		f := p.functions[i]
		fmt.Fprintf(&b, "\n%s {\n\t%s\n}\n", f.heading(), strings.Join(append(f.body, f.end), "\n\t"))
	}
	return b.String()
}

func (f *function) heading() string {
	switch {
	case f.Entry:
		return "int main(int x, char **arguments)"
	case f.public:
		return fmt.Sprintf("PUBLIC WHOLE %sint %s(int x)", f.attribute, f.Name)
	}
	return fmt.Sprintf("static WHOLE %sint %s(int x)", f.attribute, f.Name)
}
