"use strict";
// The scorecard, unpacked from the columns that page/__init__.py writes.
const card = JSON.parse(document.getElementById("data").textContent);
const text = (number) => card.texts[number];
const targets = card.targets.filter((target) => !target.unavailable);
const STATUS = {
  p: "pass", w: "wrong", i: "inaccurate", e: "error", m: "missing", c: "crash", t: "timeout", s: "skipped",
};
const fails = (letter) => !"ps.".includes(letter);

const checks = card.checks.map((cells, row) => {
  const [name, dtypes, topic, level, page, section] = cells.map(text);
  return { row, name, dtypes, topic, level, page, section };
});

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const byFunction = groupBy(checks, (check) => check.name);
const operatorsLast = (a, b) => a.startsWith("_") - b.startsWith("_") || a.localeCompare(b);
const functionNames = [...byFunction.keys()].sort(operatorsLast);
const resultId = (target, check) => [target.name, check.name, check.dtypes || "any", check.topic].join("/");

function findResult(id) {
  const [name, fn] = id.split("/");
  const target = targets.find((t) => t.name === name);
  const check = target && (byFunction.get(fn) || []).find((c) => resultId(target, c) === id);
  return check && target.letters[check.row] !== "." ? { target, check } : null;
}

function tally(target, own) {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { row } of own) {
    const letter = target.letters[row];
    if (letter !== ".") counts[letter === "p" ? "passed" : letter === "s" ? "skipped" : "failed"]++;
  }
  return counts;
}
