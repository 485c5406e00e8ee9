package report

import (
	"context"
	"html"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rea-conform/rea/internal/plumbing/htmlpage"
)

// driver uses the page as a reader would, and leaves what it saw in the title.
const driver = `{
const seen = [], all = (selector) => [...document.querySelectorAll(selector)];
const look = (step) => seen.push(step + ": " + $("cases-title").textContent + ", " + all(".case").length + " rows");
const type = (text) => { $("search").value = text; $("search").dispatchEvent(new Event("input", { bubbles: true })); };
look("start");
all("#cases .more")[0].click(); look("more");
all("#verdicts button").find((b) => b.textContent.endsWith("same")).click(); look("same");
$("substantial").click(); look("substantial"); $("substantial").click();
all(".finding").find((f) => f.textContent.includes("pseudocode")).click(); look("finding");
type("function_4995 "); look("search");
seen.push(["del", "ins", "td.old", "td.new"].map((s) => all(s)[0].textContent.trim()).join(" | "));
const [left, right] = [all("td.old")[0], all("td.new")[0]].map((cell) => cell.getBoundingClientRect());
seen.push("side by side: " + (left.top === right.top && left.right <= right.left && getComputedStyle(all("td.old")[0]).backgroundColor !== "rgba(0, 0, 0, 0)"));
type("");
for (const finding of all(".finding")) finding.click();
const text = document.body.innerText;
seen.push("inert: " + (!window.owned && !all("img, a").length && text.includes("<img src=x") && !/[\x00\x1b\u202e]/.test(text)));
document.title = seen.join("; ");
}`

// functionDriver does the same for a report that leads with functions.
const functionDriver = `{
const seen = [], all = (selector) => [...document.querySelectorAll(selector)];
const look = (step) => seen.push(step + ": " + $("findings-title").textContent + ", " + all("#cases .case").length + " own, " + all("#consequences .case").length + " others");
look("start");
seen.push(all("#cases td.new")[0].textContent.trim());
all("button.row").find((b) => b.textContent.startsWith("merged")).click(); look("merged");
seen.push($("cases-title").textContent.includes("merged into parent"));
$("by-field").click(); seen.push($("cases-title").textContent);
$("by-function").click(); all("button.row[aria-pressed=true]")[0].click(); look("again");
for (const subject of all(".finding")) subject.click();
const text = document.body.innerText;
seen.push("inert: " + (!window.owned && !all("img, a").length && text.includes("<img src=x") && !/[\x00\x1b\u202e]/.test(text)));
document.title = seen.join("; ");
}`

func TestPageInABrowser(t *testing.T) {
	expectInBrowser(t, crowded(5000, hostile), driver,
		"start: 4,000 of 5,000 cases, 100 rows; more: 4,000 of 5,000 cases, 200 rows; same: 5,000 of 5,000 cases, 100 rows; "+
			"substantial: 4,000 of 5,000 cases, 100 rows; finding: 2,000 of 5,000 cases, 100 rows; search: 1 of 5,000 cases, 1 rows; "+
			"1 | 2 | return 1; | return 2;; side by side: true; inert: true")
	expectInBrowser(t, upgraded(hostile), functionDriver,
		"start: 9 changes, 1 own, 1 others; return 2;; merged: 1 change, 1 own, 2 others; true; 15 of 16 cases; again: 9 changes, 1 own, 2 others; inert: true")
}

func expectInBrowser(t *testing.T, r *Report, driver, want string) {
	t.Helper()
	var browser string
	for _, name := range []string{os.Getenv("CHROME_BIN"), "chromium", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && browser == "" {
			browser = path
		}
	}
	if browser == "" {
		t.Skip("no chromium or google-chrome is on PATH, and CHROME_BIN names none")
	}
	page := written(t, r, "html")
	page = strings.Replace(page, "script-src ", "script-src "+htmlpage.PolicyHash(driver)+" ", 1)
	page = strings.Replace(page, "</body>", "<script>"+driver+"</script></body>", 1)
	dir, err := os.MkdirTemp("", "page")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir) // not t.TempDir, which fails if one of the browser's helpers is still writing
	path := filepath.Join(dir, "report.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom",
		(&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String(),
	}
	if os.Geteuid() == 0 { // it refuses to start otherwise
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, browser, args...)
	command.WaitDelay = time.Minute
	var complaints strings.Builder
	command.Stderr = &complaints
	dom, err := command.Output()
	title := regexp.MustCompile(`(?s)<title>(.*?)</title>`).FindSubmatch(dom)
	if title == nil {
		t.Fatalf("%s: %v\n%s", browser, err, &complaints)
	}
	if got := html.UnescapeString(string(title[1])); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}
