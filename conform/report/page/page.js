const { title, headline, verdicts, report } = data;
const MARKS = { renumbering: "only renumbered", prose: "only prose" };

const uneventful = (verdict) => verdict === "same" || verdict === "passed";
const failing = (verdict) => verdicts.indexOf(verdict) <= verdicts.indexOf("changed");
const tone = ({ verdict, known }) => (uneventful(verdict) ? "good" : failing(verdict) && !known ? "bad" : "warn");
const badge = (item) => el("span", `verdict ${tone(item)}`, item.verdict + (item.known ? " (known)" : ""));
const show = (value, indent) => (value === undefined ? "(absent)" : JSON.stringify(value, null, indent));
const indented = (value) => (value === undefined ? value : show(value, 2));

const filter = { verdicts: new Set(), finding: null };
const substantial = (d) => !$("substantial").checked || !MARKS[d.kind];

function caseBody(c) {
  const chosen = (d) => Number(d.kind === filter.finding?.kind && d.field.startsWith(filter.finding.field));
  const differences = (c.differences ?? []).filter(substantial).sort((a, b) => chosen(b) - chosen(a) || !a.lines - !b.lines || !!MARKS[a.kind] - !!MARKS[b.kind]);
  return [
    c.reason && el("p", "", c.reason),
    c.known && el("p", "warn", `Known: ${c.known}`),
    c.parameters && el("p", "dim", el("code", "", `${c.operation} ${show(c.parameters)}`)),
    ...differences.map((d) =>
      el("div", "", el("h3", "", el("code", "", d.path), el("span", "warn", MARKS[d.kind]),
        d.moved && el("span", "dim", "order: its old and new index"), d.more && el("span", "dim", `and ${d.more} more in this field`)), sideBySide({ lines: d.lines, before: indented(d.old), after: indented(d.new) }))),
    c.output && el("pre", "", c.output),
  ].filter(Boolean);
}

function caseRow(c, position) {
  const row = el("details", "case", el("summary", "", badge(c), c.name, el("span", "dim", c.group)));
  const fill = () => row.children.length === 1 && row.append(...caseBody(c));
  row.ontoggle = fill;
  if (position === 0) (row.open = true), fill();
  return row;
}

function findingRow({ finding, cases }) {
  const subject = [finding.operation, finding.field].filter(Boolean).join(" ");
  const row = el("button", "finding", badge(finding), el("span", "dim", [count(cases, "case"), MARKS[finding.kind]].filter(Boolean).join(", ")),
    el("code", "", ...subject.split(/(?=\.)/).flatMap((part) => [part, el("wbr")])), finding.reason);
  row.setAttribute("aria-pressed", finding === filter.finding);
  row.onclick = () => {
    filter.finding = finding === filter.finding ? null : finding;
    for (const other of $("findings").querySelectorAll(".finding")) other.setAttribute("aria-pressed", other === row && !!filter.finding);
    drawCases();
  };
  return row;
}

const searchText = report.cases.map((c) =>
  [c.name, c.group, c.reason, ...new Set((c.differences ?? []).map((d) => d.field))].join("\n").toLowerCase());
const bySeverity = [...new Set([...report.findings.flatMap((finding) => finding.cases), ...report.cases.keys()])];
let passes = []; // for each case, whether the filters let it through

function drawCases() {
  const shown = (filter.finding?.cases ?? bySeverity).filter((i) => passes[i]).map((i) => report.cases[i]);
  $("cases-title").textContent = `${shown.length.toLocaleString("en")} of ${count(report.cases.length, "case")}`;
  paged($("cases"), shown, caseRow);
}

function draw() {
  const [group, operation, text] = [$("group").value, $("operation").value, $("search").value.toLowerCase()];
  passes = report.cases.map((c, i) =>
    filter.verdicts.has(c.verdict) && (!group || c.group === group) && (!operation || c.operation === operation) &&
    searchText[i].includes(text) && (!c.differences || c.differences.some(substantial)));
  const findings = report.findings.filter(substantial)
    .map((finding) => ({ finding, cases: finding.cases.filter((i) => passes[i]).length })).filter(({ cases }) => cases);
  if (!findings.some(({ finding }) => finding === filter.finding)) filter.finding = null;
  $("findings-title").textContent = count(findings.length, "finding");
  paged($("findings"), findings, findingRow);
  drawCases();
}

function profileCard(p) {
  const short = (digest) => digest.slice(0, 8) + "…";
  const stale = p.old === p.new && p.answers_changed;
  return el("div", "profile", el("b", "", `Profile ${short(p.old)}${p.old === p.new ? ", unchanged" : ` → ${short(p.new)}`}`),
    el("p", "dim", p.groups.join(", ")),
    ...p.moved.map((change) => el("code", "", `${change.field}: ${show(change.old)} → ${show(change.new)}`)),
    el("p", stale ? "bad" : "", p.consequence));
}

function profileSummary() {
  const moved = report.profiles.filter((p) => p.old !== p.new);
  const fields = new Set(moved.flatMap((p) => p.moved.map((change) => change.field)));
  const lost = moved.reduce((sum, p) => sum + p.invalidated, 0).toLocaleString("en");
  const text = `Profiles that moved: ${moved.length} of ${report.profiles.length}`;
  return moved.length ? `${text} (${[...fields].join(", ")}). Entries that stop matching: ${lost}.` : `${text}.`;
}

document.title = $("title").textContent = visible(title);
$("headline").textContent = headline;
$("headline").className = report.status ? "bad" : "good";
$("notes").append(...report.notes.map((note) => el("p", "", note)));
$("profiles").append(...report.profiles.map(profileCard));
$("profile-summary").textContent = visible(profileSummary());
$("profile-section").hidden = report.profiles.length === 0;
$("profile-section").open = report.profiles.length <= 3;
for (const verdict of verdicts.filter((v) => report.summary[v])) {
  if (!uneventful(verdict) || report.findings.length === 0) filter.verdicts.add(verdict);
  const button = el("button", tone({ verdict }), `${report.summary[verdict].toLocaleString("en")} ${verdict}`);
  button.type = "button";
  button.setAttribute("aria-pressed", filter.verdicts.has(verdict));
  button.onclick = () => {
    if (!filter.verdicts.delete(verdict)) filter.verdicts.add(verdict);
    button.setAttribute("aria-pressed", filter.verdicts.has(verdict));
    draw();
  };
  $("verdicts").append(button);
}
for (const member of ["group", "operation"]) {
  const values = [...new Set(report.cases.map((c) => c[member]).filter(Boolean))].sort();
  for (const value of values) $(member).append(new Option(visible(value), value));
  $(member).hidden = values.length < 2;
}
$("filters").oninput = draw;
$("filters").onsubmit = (event) => event.preventDefault();
draw();
