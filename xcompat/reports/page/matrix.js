// The function × target matrix with its filters, and the accuracy heat map.
const FILTERS = ["q", "section", "dtype", "level", "status", "only", "differs"];
const opened = new Set();

function filterOf(now) {
  const words = (now.q || "").trim().toLowerCase();
  const only = targets.find((target) => target.name === now.only);
  return (check) => {
    if (now.section && check.section !== now.section) return false;
    if (now.level && check.level !== now.level) return false;
    if (now.dtype && !check.dtypes.split("+").includes(now.dtype)) return false;
    if (words && !check.name.toLowerCase().includes(words) && check.topic !== words) return false;
    if (!now.status && !now.differs && !only) return true;
    const letters = targets.map((target) => target.letters[check.row]);
    const failing = letters.filter(fails).length;
    if (now.status && !(now.status === "any failure" ? failing : letters.some((l) => STATUS[l] === now.status))) return false;
    if (now.differs && !(failing && letters.includes("p"))) return false;
    return !only || (failing === 1 && fails(only.letters[check.row]));
  };
}

function cell(target, own, where) {
  const { passed, failed, skipped } = tally(target, own);
  if (!passed && !failed && !skipped) return el("td");
  const share = passed / (passed + failed);
  const tone = !failed ? (passed ? "good" : "") : share >= 0.9 ? "fair" : share >= 0.5 ? "poor" : "bad";
  const words = failed ? `✗ ${failed}/${passed + failed}` : passed ? `✓ ${passed}` : "skipped";
  const label = `${where.list} ${where.in || ""} on ${target.name}: ${failed} failed, ${passed} passed, ${skipped} skipped`;
  return el("td", { class: tone }, el("a", { href: address({ ...where, on: target.name }), "aria-label": label }, words));
}

function dtypeRows(name, own) {
  const groups = groupBy(own, (check) => (check.dtypes.includes("+") ? "mixed" : check.dtypes || "any"));
  const order = (dtype) => (card.dtypes.indexOf(dtype) + 100) % 100;
  return [...groups].sort(([a], [b]) => order(a) - order(b)).map(([dtype, part]) =>
    el("tr", { class: "nested" }, el("th", { scope: "row" }, dtype), targets.map((t) => cell(t, part, { list: name, in: dtype }))));
}

function functionRow(name, own) {
  let nested = [];
  const toggle = el("button", { type: "button", class: "toggle", "aria-label": `Dtypes of ${name}` });
  const row = el("tr", { "data-function": name }, el("th", { scope: "row" }, toggle, link({ function: name }, name)),
    targets.map((target) => cell(target, own, { list: name })));
  row.refresh = () => {
    nested.forEach((node) => node.remove());
    nested = opened.has(name) ? dtypeRows(name, own) : [];
    row.after(...nested);
    toggle.textContent = opened.has(name) ? "▾" : "▸";
    toggle.setAttribute("aria-expanded", opened.has(name));
  };
  toggle.onclick = () => {
    if (!opened.delete(name)) opened.add(name);
    row.refresh();
  };
  return row;
}

function drawMatrix(now) {
  const keep = filterOf(now);
  const shown = functionNames.map((name) => [name, byFunction.get(name).filter(keep)]).filter(([, own]) => own.length);
  const rows = shown.map(([name, own]) => functionRow(name, own));
  $("matrix").replaceChildren(targetTable("Function", rows));
  rows.forEach((row) => row.refresh());
  const total = shown.reduce((sum, [, own]) => sum + own.length, 0);
  $("count").textContent = `${count(shown.length, "function")}, ${count(total, "check")}. ✓ n: all n pass. ✗ k/n: k of n fail.`;
}

function revealFunction(name) {
  const row = [...$("matrix").querySelectorAll("tr[data-function]")].find((r) => r.dataset.function === name);
  if (!row) return;
  opened.add(name);
  row.refresh();
  row.scrollIntoView();
  row.querySelector("a").focus({ preventScroll: true });
}

const measured = checks.filter((check) => targets.some((target) => target.accuracy[check.row]));

function heatCell(target, own) {
  const worst = own.filter((c) => target.accuracy[c.row]).sort((a, b) => target.accuracy[b.row][0] - target.accuracy[a.row][0])[0];
  if (!worst) return el("td");
  const [max, mean, , , coverage] = target.accuracy[worst.row];
  const tone = max <= 1 ? "good" : max <= 4 ? "fair" : max <= 16 ? "poor" : "bad";
  return el("td", { class: tone },
    link({ result: resultId(target, worst) }, figure(max) + (coverage === "e" ? "*" : ""), el("small", {}, figure(mean))));
}

function drawHeatMap() {
  const groups = groupBy(measured.filter((check) => check.dtypes === $("accuracy-dtype").value), (check) => check.name);
  const rows = functionNames.filter((name) => groups.has(name)).map((name) =>
    el("tr", {}, el("th", { scope: "row" }, name), targets.map((target) => heatCell(target, groups.get(name)))));
  $("heat").replaceChildren(targetTable("Function", rows));
}
