package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
)

var (
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^):]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*?)\r?$`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

// anchorsOf spells a page's headings as GitHub does.
func anchorsOf(page string) []string {
	return testenv.Column(heading.FindAllStringSubmatch(page, -1), func(found []string) string {
		return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-")
	})
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	readme := testenv.Root(t, "README.md")
	pages, _ := filepath.Glob(testenv.Root(t, "docs", "*.md"))
	for _, page := range pages {
		if name := filepath.Base(page); !strings.Contains(testenv.Content(t, readme), "(docs/"+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
	for _, page := range append(pages, readme, testenv.Root(t, "CHANGELOG.md")) {
		for _, link := range localLink.FindAllStringSubmatch(testenv.Content(t, page), -1) {
			path, anchor := page, link[2]
			if link[1] != "" {
				path = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
			} else if anchor != "" && !slices.Contains(anchorsOf(testenv.Content(t, path)), anchor) {
				t.Errorf("%s: %s has no heading #%s", filepath.Base(page), filepath.Base(path), anchor)
			}
		}
	}
}
