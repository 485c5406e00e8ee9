const { names, id, builds, comparison, limitations } = data;
const TONES = { changed: "warn", added: "good", removed: "bad", unchanged: "dim" };
const shown = new Set(["changed", "added", "removed"]);
const place = (side, f) => f && el("p", "", el("span", "dim", `${side} `), el("code", "", `${f.address} ${f.name}`));

function functionEntry(f) {
  const how = f.matched_by && `${f.doubtful ? "Doubtfully matched" : "Matched"} by ${f.matched_by.replace("_", " ")}.`;
  const what = f.changes && `Changed: ${f.changes.join(", ")}. ${Math.round(100 * (f.similarity ?? 0))}% alike.`;
  return {
    status: f.status, name: (f.old ?? f.new).name, aside: f.changes?.join(", "),
    text: [f.old?.name, f.old?.address, f.new?.name, f.new?.address, f.diff].join("\n"),
    detail: () => [
      place("old", f.old), place("new", f.new), el("p", "dim", [what, how, f.diff && `The code is ${f.diff_of}.`].filter(Boolean).join(" ")),
      f.diff && sideBySide({ lines: f.diff }),
    ],
  };
}

function turnoverEntry(name) {
  const { added, removed } = comparison[name];
  const lines = [...removed.map((text) => "-" + JSON.stringify(text)), ...added.map((text) => "+" + JSON.stringify(text))].join("\n");
  return lines && { status: "changed", name, aside: `${added.length} added, ${removed.length} removed`, text: lines, detail: () => [sideBySide({ lines })] };
}

const functions = comparison.functions.map(functionEntry);
const entries = [
  ...functions.filter((e) => e.status !== "unchanged"), turnoverEntry("imports"), turnoverEntry("strings"), ...functions.filter((e) => e.status === "unchanged"),
].filter(Boolean);
let chosen;

function choose(entry) {
  chosen = entry;
  $("detail").replaceChildren(...(entry ? [el("h2", "", entry.name), ...entry.detail().filter(Boolean)] : []));
}

function listRow(entry) {
  const row = el("button", "finding", el("span", `verdict ${TONES[entry.status]}`, entry.status), el("span", "dim", entry.aside), el("code", "", entry.name));
  row.setAttribute("aria-pressed", entry === chosen);
  row.onclick = () => {
    for (const other of $("list").querySelectorAll(".finding")) other.setAttribute("aria-pressed", other === row);
    choose(entry);
  };
  return row;
}

function draw() {
  const wanted = $("search").value.toLowerCase();
  const listed = entries.filter((e) => shown.has(e.status) && (!wanted || e.text.toLowerCase().includes(wanted)));
  choose(listed.includes(chosen) ? chosen : listed[0]);
  $("list-title").textContent = count(listed.length, "item");
  paged($("list"), listed, listRow);
}

document.title = $("title").textContent = visible(`rea diff ${names[0]} ${names[1]}`);
$("headline").textContent = `${count(comparison.summary.changed, "function")} changed`;
$("about").append(
  ...["old", "new"].map((side) => el("p", "", el("code", "", `${side} sha256:${builds[side].digest.sha256} ${builds[side].architecture}`))),
  ...limitations.map((text) => el("p", "", text)), el("p", "dim", el("code", "", id)));
for (const [status, tone] of Object.entries(TONES)) {
  const button = el("button", tone, `${comparison.summary[status].toLocaleString("en")} ${status}`);
  button.type = "button";
  button.setAttribute("aria-pressed", shown.has(status));
  button.onclick = () => {
    if (!shown.delete(status)) shown.add(status);
    button.setAttribute("aria-pressed", shown.has(status));
    draw();
  };
  $("verdicts").append(button);
}
$("filters").oninput = draw;
$("filters").onsubmit = (event) => event.preventDefault();
draw();
