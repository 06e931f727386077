// Tables with a column for each target, and the yes, partly or no of their cells.
const VERDICTS = {
  yes: "Yes",
  partly: "Partly",
  no: "No",
  absent: "Not offered",
  none: "Not judged",
};
const MEANINGS = {
  yes: "all checks pass",
  partly: "some fail or cannot be made; orange if most fail",
  no: "none passes",
  absent: "an optional feature",
  none: "",
};

// Null if the target has none of these results.
function tally(target, checks) {
  const letters = results().letters[target.index];
  const counts = { passed: 0, failed: 0, silent: 0, unmade: 0, absent: 0, all: 0 };
  for (const { row } of checks) {
    const letter = letters[row];
    if (letter === ".") continue;
    counts.all++;
    if (letter === "p") counts.passed++;
    else if (isFailure(letter)) counts.failed++;
    if (isSilent(letter)) counts.silent++;
    if ("uj".includes(letter)) counts.unmade++;
    if ("ua".includes(letter)) counts.absent++;
  }
  if (!counts.all) return null;
  return {
    ...counts,
    total: counts.passed + counts.failed + counts.unmade,
    verdict: verdictOf(counts),
  };
}

function verdictOf({ passed, failed, unmade, absent }) {
  if (passed) return failed || unmade ? "partly" : "yes";
  if (failed) return "no";
  return absent ? "absent" : "none";
}

function tallyWords({ verdict, passed, total, silent }) {
  if (verdict === "absent" || verdict === "none") return VERDICTS[verdict];
  const wrong = silent ? `, ${number(silent)} silently wrong` : "";
  return `${VERDICTS[verdict]}, ${number(passed)} of ${number(total)} pass${wrong}`;
}

// `label` has to say it all, since a narrow cell shows only the symbol.
function cell({ tone, silent, mostlyFails, words, below, label, subject }) {
  return el(
    "td",
    { class: classes(tone, silent && "marked", mostlyFails && "mostly") },
    el(
      "a",
      { href: subjectAddress(subject), "aria-label": label, title: label },
      el("span", { class: "symbol" }, SYMBOLS[tone]),
      el("span", { class: "words" }, words),
      below && el("small", {}, below),
    ),
  );
}

const legendItem = (tone, name, meaning) =>
  el(
    "li",
    {},
    el("span", { class: `swatch ${tone}` }, SYMBOLS[tone]),
    el("b", {}, name),
    ` ${meaning}`,
  );
const legend = () =>
  el(
    "ul",
    { class: "legend", "aria-label": "Legend" },
    Object.keys(VERDICTS).map((verdict) =>
      legendItem(verdict, VERDICTS[verdict], MEANINGS[verdict]),
    ),
    legendItem("marked", "Silent", "a wrong answer"),
  );

// What tells a target from the others of its library, such as "cuda inductor".
function variantOf(target) {
  const siblings = targets.filter(
    (other) => other.family === target.family && other.native === target.native,
  );
  const telling = (part, usual) => siblings.some((other) => other[part] !== usual) && target[part];
  return present([
    target.native && "native",
    telling("device", "cpu"),
    telling("mode", "eager"),
  ]).join(" ");
}

// As in "torch (eager, inductor), jax".
function targetsWords(some) {
  const words = ([family, own]) => {
    const variants = own.map(variantOf);
    return variants.some(Boolean)
      ? `${family} (${variants.map((one) => one || "eager").join(", ")})`
      : family;
  };
  return [...groupBy(some, (target) => target.family)].map(words).join(", ");
}

function targetHead(target) {
  const link = el(
    "a",
    {
      href: subjectAddress({ target: target.name }),
      "aria-label": target.name,
      title: target.description,
    },
    el("span", {}, target.family),
    " ",
    el("small", {}, variantOf(target)),
  );
  return el("th", { scope: "col" }, link);
}

const rowHead = (...children) => el("th", { scope: "row" }, children);
const groupRow = (title, columns) =>
  el("tr", { class: "group" }, el("th", { scope: "colgroup", colspan: columns.length + 1 }, title));

// `kind` is a class of style.css.
function targetTable(label, corner, columns, rows, kind) {
  const head = el("tr", {}, el("th", { scope: "col" }, corner), columns.map(targetHead));
  const table = el(
    "table",
    { role: "grid", "aria-label": label },
    el("thead", {}, head),
    el("tbody", {}, rows),
  );
  return el(
    "div",
    { class: classes("grid", kind), style: `--columns: ${columns.length}` },
    withArrowKeys(table),
  );
}

// Where a cell has no room for its words, it is a symbol. Where even that does not fit, or its
// figures are the point, the table scrolls sideways.
const [WIDTH_OF_WORDS, WIDTH_OF_SYMBOL] = [76, 16];
function fitTables() {
  for (const box of document.querySelectorAll(".grid")) {
    const [corner, ...heads] = box.querySelectorAll("thead th");
    const room = (box.offsetWidth - corner.offsetWidth) / heads.length;
    const hasFigures = box.classList.contains("figures");
    box.classList.toggle("tight", !hasFigures && room < WIDTH_OF_WORDS);
    box.classList.toggle("scrolls", room < (hasFigures ? WIDTH_OF_WORDS : WIDTH_OF_SYMBOL));
  }
}

// Makes a table one tab stop, in which the arrow keys move from link to link.
function withArrowKeys(table) {
  const links = table.querySelectorAll("a");
  links.forEach((link) => (link.tabIndex = -1));
  let current = table.querySelector("tbody a") ?? links[0];
  if (current) current.tabIndex = 0;
  table.addEventListener("focusin", ({ target: link }) => {
    current.tabIndex = -1;
    current = link;
    link.tabIndex = 0;
    if (!link.matches(":focus-visible")) return;
    // The header stays at the top of the window, and must not cover the link.
    if (link.closest("tbody")) link.style.scrollMarginTop = `${table.tHead.offsetHeight + 8}px`;
    link.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
  table.onkeydown = (event) => {
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    const way = !modified && linksTowards(event.key, table, event.target.closest("td, th"));
    if (!way) return;
    event.preventDefault();
    way[0]?.focus({ preventScroll: true });
  };
  return table;
}

// The links that a key can lead to from a cell, the best first. Null for any other key.
function linksTowards(key, table, from) {
  const { rowIndex, cells } = from.parentElement;
  const linksIn = (some) => present(some.map((one) => one?.querySelector("a")));
  const column = [...table.rows].map((row) => row.cells[from.cellIndex]);
  const above = () => linksIn(column.slice(0, rowIndex)).reverse();
  const below = () => linksIn(column.slice(rowIndex + 1));
  const ways = {
    ArrowLeft: () => linksIn([...cells].slice(0, from.cellIndex)).reverse(),
    ArrowRight: () => linksIn([...cells].slice(from.cellIndex + 1)),
    ArrowUp: above,
    ArrowDown: below,
    PageUp: () => above().slice(0, 15).reverse(),
    PageDown: () => below().slice(0, 15).reverse(),
    Home: () => linksIn([...cells]),
    End: () => linksIn([...cells]).reverse(),
  };
  return ways[key]?.() ?? null;
}

// The standard's functions come first, then its other names, the extensions, and what is outside it.
const LATE_SECTIONS = ["array_object", "constants", "inspection", "linalg", "fft", "outside"];
const SECTION_TITLES = {
  array_object: "Array methods and operators",
  linalg: "linalg extension",
  fft: "fft extension",
  outside: "Outside the standard",
};
const sectionTitle = (name) => SECTION_TITLES[name] ?? capitalised(name.replaceAll("_", " "));

function bySection(names) {
  const groups = [...groupBy(names, (name) => functions.get(name).section)];
  return groups.sort(
    ([a], [b]) => LATE_SECTIONS.indexOf(a) - LATE_SECTIONS.indexOf(b) || a.localeCompare(b),
  );
}

// A row for each function, under the headings of their sections.
function functionTable(label, names, columns, cellOf, kind) {
  const rows = bySection(names).map(([title, own]) => [
    groupRow(sectionTitle(title), columns),
    own.map((name) =>
      el(
        "tr",
        { "data-function": name },
        rowHead(functionLink(name)),
        columns.map((target) => cellOf(name, target) ?? el("td", {})),
      ),
    ),
  ]);
  return targetTable(label, "Function", columns, rows, kind);
}
