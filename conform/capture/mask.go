package capture

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// masks replaces the folders of this machine with labels such as $DIR1. Files
// keep their names, and nothing that an Evidence id covers is touched.
type masks struct {
	labels   map[string]string // by folder
	longest  []string          // the folders, so that one is tried before its parent
	numbered int
}

// maxSought bounds the folders that every text is searched for. Later ones are found by their shape.
const maxSought = 100

func newMasks() *masks {
	m := &masks{labels: map[string]string{}}
	cwd, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	for _, known := range [][2]string{{os.TempDir(), "$TMPDIR"}, {home, "$HOME"}, {cwd, "$CWD"}} {
		resolved, _ := filepath.EvalSymlinks(known[0])
		m.add(known[0], known[1])
		m.add(resolved, known[1])
	}
	return m
}

func (m *masks) add(folder, label string) {
	if folder = strings.TrimRight(folder, `/\`); isAbsolute(folder) {
		m.labels[folder] = label
		if len(m.longest) < maxSought {
			m.longest = append(m.longest, folder)
			slices.SortStableFunc(m.longest, func(a, b string) int { return len(b) - len(a) })
		}
	}
}

func isAbsolute(path string) bool {
	return strings.HasPrefix(path, "/") || strings.HasPrefix(path, `\\`) || len(path) > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/')
}

// path masks a text that is one path, which may hold spaces. Its folder is masked in all later text.
func (m *masks) path(path string) string {
	if label := m.labels[path]; label != "" {
		return label
	}
	cut := strings.LastIndexAny(path, `/\`)
	if cut < 0 || !isAbsolute(path[:cut]) {
		return path
	}
	if m.labels[path[:cut]] == "" {
		m.numbered++
		m.add(path[:cut], fmt.Sprint("$DIR", m.numbered))
	}
	return m.labels[strings.TrimRight(path[:cut], `/\`)] + "/" + path[cut+1:]
}

// target masks the path of a binary or of a file that goes with it, whose folder stays out of the file even if the path is relative.
func (m *masks) target(path string) string {
	if filepath.Base(path) != path && !isAbsolute(path) {
		path = userfile.Absolute(userfile.ExpandHome(path))
	}
	return m.path(path)
}

// belowLabel finds a path that goes on through further folders after a masked one.
var belowLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\$(?:HOME|CWD|TMPDIR|DIR\d+))((?:[/\\][^\s"',;:)\]/\\]+){2,})`)
})

var pathInText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[\s"'=(\[:,;]|file://)((?:/[^\s"',;:)\]/]+){2,}|[A-Za-z]:(?:\\[^\s"',;:)\]\\]+){2,})`)
})

// text masks the folders that are known, and then whatever else looks like an absolute path.
func (m *masks) text(text string) string {
	if !strings.ContainsAny(text, `/\`) {
		return text
	}
	for _, folder := range m.longest {
		text = replaceFolder(text, folder, m.labels[folder])
	}
	text = belowLabel().ReplaceAllStringFunc(text, func(match string) string {
		parts := belowLabel().FindStringSubmatch(match)
		if i := slices.IndexFunc(m.longest, func(folder string) bool { return m.labels[folder] == parts[1] }); i >= 0 {
			return m.path(m.longest[i] + parts[2])
		}
		return match
	})
	return pathInText().ReplaceAllStringFunc(text, func(match string) string {
		parts := pathInText().FindStringSubmatch(match)
		return parts[1] + m.path(parts[2])
	})
}

// replaceFolder replaces a folder where it is not part of a longer name.
func replaceFolder(text, folder, label string) string {
	var masked strings.Builder
	for {
		before, after, found := strings.Cut(text, folder)
		masked.WriteString(before)
		if !found {
			return masked.String()
		}
		if before != "" && continuesName(before[len(before)-1]) || after != "" && continuesName(after[0]) {
			masked.WriteString(folder)
		} else {
			masked.WriteString(label)
		}
		text = after
	}
}

func continuesName(c byte) bool {
	return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// message masks a JSON-RPC message.
func (m *masks) message(message canon.Value) canon.Value {
	if _, analyses := ops.Find(message.Get("params", "name").Text()); analyses {
		return message // its arguments are hashed, and name no file
	}
	for _, name := range []string{"path", "annotations_path", "debug_file"} {
		if params := message.Get("params"); params.Get("name").Text() == transcript.OpenTool && params.Get("arguments", name).IsString() {
			path := canon.Quote(m.target(params.Get("arguments", name).Text()))
			message = message.With("params", params.With("arguments", params.Get("arguments").With(name, path)))
		}
	}
	result := message.Get("result")
	if !result.Get("content").IsArray() {
		return m.value(message)
	}
	// A tool's text is JSON too. Masked as mere text, a record in it would no longer verify.
	var content canon.Array[canon.Value]
	for _, item := range result.Get("content").Elements() {
		switch inner, err := canon.Parse([]byte(item.Get("text").Text())); {
		case err != nil:
			content = append(content, m.value(item))
		case !inner.Equal(result.Get("structuredContent")): // a copy is left out
			content = append(content, item.With("text", canon.Quote(m.value(inner).String())))
		}
	}
	return message.With("result", m.value(result.With("content", nil)).With("content", canon.Join(content)))
}

func (m *masks) value(v canon.Value) canon.Value {
	switch {
	case v.IsString():
		return canon.Quote(m.text(v.Text()))
	case v.IsArray():
		elements := v.Elements()
		for i, element := range elements {
			elements[i] = m.value(element)
		}
		return canon.Join(canon.Array[canon.Value](elements))
	case !v.IsObject():
		return v
	case v.Get("evidence_id") != nil: // a record, or a part of one
		if subject := v.Get("subject"); subject.Get("local_path").IsString() {
			return v.With("subject", subject.With("local_path", canon.Quote(m.path(subject.Get("local_path").Text()))))
		}
		return v
	}
	// Whole paths come first, so that the text beside them is masked with their folders.
	masked := canon.Object{}
	for name, member := range v.Members() {
		if text := member.Text(); isAbsolute(text) && !strings.Contains(text, "\n") && name != "message" && name != "text" {
			masked[name] = canon.Quote(m.path(text))
		}
	}
	for name, member := range v.Members() {
		if masked[name] == nil {
			masked[name] = m.value(member)
		}
	}
	return canon.Join(masked)
}

// arguments masks a command line, less the question itself, which is hashed.
func (m *masks) arguments(arguments []string) []string {
	line, op, ok := transcript.ParseCommandLine(arguments)
	if !ok {
		masked := make([]string, len(arguments))
		for i, argument := range arguments {
			if flag, value, joined := strings.Cut(argument, "="); joined && strings.HasPrefix(flag, "--") {
				masked[i], argument = flag+"=", value
			}
			masked[i] += m.text(m.target(argument))
		}
		return masked
	}
	line.Path = m.target(line.Path)
	for i, flag := range line.Flags {
		if !slices.ContainsFunc(op.Params, func(p ops.Param) bool { return p.Flag() == flag.Name }) { // the others are hashed
			line.Flags[i].Value = m.target(flag.Value)
		}
	}
	return line.Arguments()
}
