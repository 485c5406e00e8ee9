package testenv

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

// ExpectInBrowser opens a page in Chromium, and runs a script that leaves what it saw in the title. Without a browser it skips the test.
func ExpectInBrowser(t testing.TB, page, driver, want string) {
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
	driver = "try {" + driver + "} catch (error) { document.title = error.stack; }"
	page = strings.Replace(page, "script-src ", "script-src "+htmlpage.PolicyHash(driver)+" ", 1)
	page = strings.Replace(page, "</body>", "<script>"+driver+"</script></body>", 1)
	dir, err := os.MkdirTemp("", "page")
	Must(t, err)
	defer os.RemoveAll(dir) // not t.TempDir, which fails if one of the browser's helpers is still writing
	path := filepath.Join(dir, "page.html")
	Must(t, os.WriteFile(path, []byte(page), 0o600))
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
