package report

import (
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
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

func TestPageNamesABinaryWithoutABaseline(t *testing.T) {
	r := upgraded("text")
	r.Unrecorded = []string{"newcomer"}
	testenv.ExpectInBrowser(t, written(t, r, "html"), `document.title = /NOT CHECKED.*newcomer/.test(document.body.innerText);`, "true")
}

func TestPageInABrowser(t *testing.T) {
	testenv.ExpectInBrowser(t, written(t, crowded(5000, hostile), "html"), driver,
		"start: 4,000 of 5,000 cases, 100 rows; more: 4,000 of 5,000 cases, 200 rows; same: 5,000 of 5,000 cases, 100 rows; "+
			"substantial: 4,000 of 5,000 cases, 100 rows; finding: 2,000 of 5,000 cases, 100 rows; search: 1 of 5,000 cases, 1 rows; "+
			"1 | 2 | return 1; | return 2;; side by side: true; inert: true")
	testenv.ExpectInBrowser(t, written(t, upgraded(hostile), "html"), functionDriver,
		"start: 9 changes, 1 own, 1 others; return 2;; merged: 1 change, 1 own, 2 others; true; 15 of 16 cases; again: 9 changes, 1 own, 2 others; inert: true")
}
