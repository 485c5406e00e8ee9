const { title, headline, notes, verdicts, changes, summaries, report } = data;
const MARKS = { renumbering: "only renumbered", prose: "only prose" };

const uneventful = (verdict) => verdict === "same" || verdict === "passed";
const failing = (verdict) => verdicts.indexOf(verdict) <= verdicts.indexOf("changed");
const tone = ({ verdict, known }) => (uneventful(verdict) ? "good" : failing(verdict) && !known ? "bad" : "warn");
const badge = (item) => el("span", `verdict ${tone(item)}`, item.verdict + (item.known ? " (known)" : ""));
const show = (value, indent) => (value === undefined ? "(absent)" : JSON.stringify(value, null, indent));
const indented = (value) => (value === undefined ? value : show(value, 2));

const filter = { verdicts: new Set(), byFunction: report.binaries.some((b) => b.functions.length + b.questions.length), finding: null, subject: null, row: null };
const substantial = (d) => !$("substantial").checked || !MARKS[d.kind];

const isPseudocode = (c, d) => d.field === "result.pseudocode" || (d.field === "result" && c.operation === "procedure_pseudo_code");

function caseBody(c) {
  const chosen = (d) => Number(d.kind === filter.finding?.kind && d.field.startsWith(filter.finding.field));
  const differences = (c.differences ?? []).filter(substantial).sort((a, b) => chosen(b) - chosen(a) || isPseudocode(c, b) - isPseudocode(c, a) || !a.lines - !b.lines || !!MARKS[a.kind] - !!MARKS[b.kind]);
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
  $("consequence-section").hidden = true;
  paged($("cases"), shown, caseRow);
}

function drawFindings() {
  const findings = report.findings.filter(substantial)
    .map((finding) => ({ finding, cases: finding.cases.filter((i) => passes[i]).length })).filter(({ cases }) => cases);
  if (!findings.some(({ finding }) => finding === filter.finding)) filter.finding = null;
  $("findings-title").textContent = count(findings.length, "finding");
  paged($("findings"), findings, findingRow);
  drawCases();
}

// A subject is a function that changed in itself, or a question about a whole binary.
const firstChange = (s) => changes.indexOf(s.changes?.[0] ?? "other");
const alarm = (s) => Math.min(verdicts.indexOf(s.verdict), verdicts.indexOf("missing"));
const subjects = report.binaries
  .flatMap((b) => [...b.functions, ...b.questions].filter((s) => s.cases.length).map((s) => ({ consequences: [], ...s, binary: b.name })))
  .sort((a, b) => !!a.known - !!b.known || alarm(a) - alarm(b) || firstChange(a) - firstChange(b) || b.consequences.length - a.consequences.length);
const nameOf = (s) => [s.name, s.address].filter(Boolean).join(" ");

function drawSubject() {
  const s = filter.subject;
  $("cases-title").textContent = s ? visible([nameOf(s), s.story].filter(Boolean).join(": ")) : "No function matches. By field has the other cases.";
  // The shortest case that shows the pseudocode comes first.
  const order = (c) => (c.differences?.some((d) => isPseudocode(c, d)) ? c.differences.length : Number.MAX_SAFE_INTEGER);
  paged($("cases"), (s?.cases ?? []).filter((i) => passes[i]).map((i) => report.cases[i]).sort((a, b) => order(a) - order(b)), caseRow);
  const consequences = (s?.consequences ?? []).map((i) => report.cases[i]);
  $("consequence-section").hidden = consequences.length === 0;
  $("consequence-summary").textContent = `Other answers that repeat this change: ${consequences.length.toLocaleString("en")}`;
  paged($("consequences"), consequences, (c) => caseRow(c));
}

function subjectRow(s) {
  const row = el("button", "finding", badge(s), report.binaries.length > 1 && el("span", "dim", s.binary), el("code", "", nameOf(s)), el("span", "dim", s.story));
  row.setAttribute("aria-pressed", s === filter.subject);
  row.onclick = () => {
    filter.subject = s;
    for (const other of $("findings").querySelectorAll(".finding")) other.setAttribute("aria-pressed", other === row);
    drawSubject();
  };
  return row;
}

function drawSubjects() {
  const { row } = filter;
  const shown = subjects.filter((s) => s.cases.some((i) => passes[i]) && (!row || (s.binary === row.binary && s.changes?.includes(row.change))) &&
    !($("substantial").checked && s.changes?.[0] === "renumbered"));
  if (!shown.includes(filter.subject)) filter.subject = shown[0];
  filter.finding = null;
  $("findings-title").textContent = count(shown.length, "change");
  paged($("findings"), shown, subjectRow);
  drawSubject();
}

function draw() {
  const [group, operation, text] = [$("group").value, $("operation").value, $("search").value.toLowerCase()];
  passes = report.cases.map((c, i) =>
    filter.verdicts.has(c.verdict) && (!group || c.group === group) && (!operation || c.operation === operation) &&
    searchText[i].includes(text) && (!c.differences || c.differences.some(substantial)));
  $("by-function").setAttribute("aria-pressed", filter.byFunction);
  $("by-field").setAttribute("aria-pressed", !filter.byFunction);
  for (const button of $("summaries").querySelectorAll("button")) button.setAttribute("aria-pressed", filter.byFunction && button === filter.row?.button);
  if (filter.byFunction) drawSubjects();
  else drawFindings();
}

function summaryCard({ binary, title, rows }) {
  return el("div", "profile", el("b", "", `${binary}: ${title}`), ...rows.map(({ label, count, text, change }) => {
    const selects = change && change !== "consequence";
    const button = el(selects ? "button" : "div", "row", el("span", "", label), el("b", "", count.toLocaleString("en")), el("span", "dim", text));
    if (selects) button.onclick = () => {
      filter.row = filter.byFunction && filter.row?.button === button ? null : { binary, change, button };
      filter.byFunction = true;
      draw();
    };
    return button;
  }));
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
$("summaries").append(...summaries.map(summaryCard));
$("views").hidden = summaries.length === 0;
$("by-function").onclick = () => ((filter.byFunction = true), draw());
$("by-field").onclick = () => ((filter.byFunction = false), draw());
$("notes").append(...notes.map((note) => el("p", "", note)));
$("profiles").append(...report.profiles.map(profileCard));
$("profile-summary").textContent = visible(profileSummary());
$("profile-section").hidden = report.profiles.length === 0;
$("profile-section").open = report.profiles.length <= 3 && summaries.length === 0;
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
