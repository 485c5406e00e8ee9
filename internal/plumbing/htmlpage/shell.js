"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const $ = (id) => document.getElementById(id);
const PAGE = 100; // rows are built a page at a time

// Shows control and direction characters, which could hide or reorder their neighbours.
const visible = (text) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);

// The only way in which the data's text reaches the page: as text nodes.
function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children) if (child) node.append(typeof child === "string" ? visible(child) : child);
  return node;
}

const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

function paged(parent, items, build, from = 0) {
  if (from === 0) parent.replaceChildren();
  parent.append(...items.slice(from, from + PAGE).map(build));
  const left = items.length - from - PAGE;
  if (left <= 0) return;
  const more = el("button", "more", `Show more (${left.toLocaleString("en")} left)`);
  more.onclick = () => (more.remove(), paged(parent, items, build, from + PAGE));
  parent.append(more);
}

// Marks the part of a line that lies between the words that it shares with the other.
function emphasised(line, other, tag) {
  if (other === undefined) return [line];
  const [a, b] = [line, other].map((text) => text.match(/\w+|[^]/gu) ?? []);
  const shared = Math.min(a.length, b.length);
  let head = 0, tail = 0;
  while (head < shared && a[head] === b[head]) head++;
  while (tail < shared - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const end = a.length - tail;
  return [a.slice(0, head).join(""), el(tag, "", a.slice(head, end).join("")), a.slice(end).join("")];
}

// Shows the hunks of a unified diff, or else one old and one new text, either of which may be undefined.
function sideBySide({ lines, before, after }) {
  const table = el("table", "", el("colgroup", "", el("col", "number"), el("col"), el("col", "number"), el("col")));
  const next = { old: 0, new: 0 };
  const cells = (side, line, other, changed) => {
    if (line === undefined) return [el("td"), el("td")];
    const number = el("td", "number", next[side] ? String(next[side]++) : "");
    return [number, changed ? el("td", side, ...emphasised(line, other, side === "old" ? "del" : "ins")) : el("td", "", line)];
  };
  const row = (before, after, changed) =>
    table.append(el("tr", "", ...cells("old", before, after, changed), ...cells("new", after, before, changed)));
  if (!lines) {
    row(before, after, true);
    return table;
  }
  let removed = [], added = [];
  const flush = () => {
    for (let i = 0; i < Math.max(removed.length, added.length); i++) row(removed[i], added[i], true);
    (removed = []), (added = []);
  };
  for (const line of lines.split("\n")) {
    if (line[0] === "-") removed.push(line.slice(1));
    else if (line[0] === "+") added.push(line.slice(1));
    else if (line[0] === " ") flush(), row(line.slice(1), line.slice(1), false);
    else if (line[0] === "@") {
      flush();
      [next.old, next.new] = /-(\d+).*\+(\d+)/.exec(line).slice(1).map(Number);
      if (next.old > 1) table.append(el("tr", "", Object.assign(el("td", "hunk", "⋯"), { colSpan: 4 })));
    }
  }
  flush();
  return table;
}
