package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
)

// diffDriver uses the page as a reader would, and leaves what it saw in the title.
const diffDriver = `{
const seen = [$("headline").textContent], all = (selector) => [...document.querySelectorAll(selector)];
const look = (step) => seen.push(step + ": " + $("list-title").textContent + ", showing " + (all("#detail h2")[0]?.textContent ?? "nothing"));
const type = (text) => { $("search").value = text; $("search").dispatchEvent(new Event("input", { bubbles: true })); };
const toggle = (status) => all("#verdicts button").find((b) => b.textContent.endsWith(" " + status)).click();
seen.push(all(".finding code").map((name) => name.textContent).sort().join(" "));
type("_TOTAL"); all(".finding").find((f) => f.textContent.endsWith("_total")).click(); look("search");
const [left, right] = all("tr").map((row) => [row.querySelector("td.old"), row.querySelector("td.new")]).find((cells) => cells.every(Boolean)).map((cell) => cell.getBoundingClientRect());
seen.push("side by side: " + (left.top === right.top && left.right <= right.left));
type("no such text"); look("none");
type(""); toggle("changed"); toggle("unchanged"); look("unchanged");
toggle("changed");
let text = "";
for (const entry of all(".finding")) entry.click(), text += document.body.innerText;
seen.push("inert: " + (!all("img, a").length && text.includes("<\/script>") && !/[\x1b\u202e]/.test(text)));
document.title = seen.join("; ");
}`

func TestDiffPageInABrowser(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "acme-client")
	testenv.Must(t, os.Mkdir(folder, 0o700))
	// Each replacement has the length of what it replaces, so the files stay whole.
	hostile := func(fixture string, replacements ...string) string {
		content := strings.NewReplacer(append(replacements, "_percent_change", "<img src=x>\x1b\u202e")...).Replace(testenv.Content(t, testenv.Fixture(t, fixture)))
		testenv.Must(t, os.WriteFile(filepath.Join(folder, fixture), []byte(content), 0o600))
		return filepath.Join(folder, fixture)
	}
	path := filepath.Join(folder, "page.html")
	succeed(t, "diff", hostile("ledger-arm64-O1"), hostile("ledger-arm64-O2", "excellent", "</script>"), "--provider", "builtin", "--html", path)
	page := testenv.Content(t, path)
	if strings.Contains(page, "acme-client") {
		t.Error("the page names the folder of the builds")
	}
	testenv.ExpectInBrowser(t, page, diffDriver, "3 functions changed; _grade_label _main _total strings; search: 1 item, showing _total; side by side: true; "+
		`none: 0 items, showing nothing; unchanged: 2 items, showing <img src=x>\u{1b}\u{202e}; inert: true`)
}

func TestDiffSparesItsAnnotationsAndSaysWhenTheyAreMissing(t *testing.T) {
	notes := filepath.Join(t.TempDir(), "notes.rea")
	args := []string{"diff", testenv.Fixture(t, "ledger-arm64-O1"), testenv.Fixture(t, "ledger-arm64-O2"), "--provider", "builtin", "--annotations", notes}
	if _, _, stderr := rea(t, args...); !strings.Contains(stderr, "does not exist") {
		t.Errorf("without the file it said %q", stderr)
	}
	testenv.Must(t, os.WriteFile(notes, nil, 0o600))
	if status, _, _ := rea(t, append(args, "--html", notes)...); status != 1 || testenv.Content(t, notes) != "" {
		t.Errorf("status %d, and the file holds %.40q", status, testenv.Content(t, notes))
	}
}
