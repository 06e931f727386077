// One function: yes, partly or no for each dtype and target, with its faults as notes.
const NOTES_IN_A_CELL = 2;

// `notes` are groups of faults that are alike, and a cell refers to them by number.
function supportCell(name, dtype, target, checks, notes) {
  const counts = tally(target, checks);
  if (!counts) return el("td", {});
  const own = faultsIn(target, checks);
  const numbers = notes.flatMap((group, i) => (group.some((fault) => own.includes(fault)) ? [i + 1] : []));
  return cell({
    tone: counts.verdict,
    silent: counts.silent,
    mostlyFails: counts.failed > counts.passed,
    words: ["yes", "partly", "no"].includes(counts.verdict) && VERDICTS[counts.verdict],
    below: numbers.slice(0, NOTES_IN_A_CELL).join(",") + (numbers.length > NOTES_IN_A_CELL ? "…" : ""),
    label: `${name}, ${dtypeWords(dtype)}, on ${target.name}: ${tallyWords(counts)}`,
    subject: { ...NO_CHECK_FILTERS, results: name, on: target.name, in: dtype },
  });
}

function supportTable(name, columns, onlyDtypes = []) {
  const all = checksOf(name);
  const checks = onlyDtypes.length ? all.filter((check) => onlyDtypes.includes(check.dtype)) : all;
  if (!checks.length) return empty(code(name), ` has no check in ${onlyDtypes.join(" or ") || "this scorecard"}.`);
  const notes = alikeTogether(silentFirst(columns.flatMap((target) => faultsIn(target, checks))));
  const byDtype = groupBy(checks, (check) => check.dtype);
  const rows = dtypesOf(checks).map((dtype) => el("tr", { "data-dtype": dtype, class: dtype === state().dtype && "chosen" },
    rowHead(dtypeWords(dtype)), columns.map((target) => supportCell(name, dtype, target, byDtype.get(dtype), notes))));
  const numbered = (group) => {
    const row = faultRow(group, { example: reasonAmong(group[0], checks) });
    row.prepend(el("span", { class: "number" }, notes.indexOf(group) + 1));
    return row;
  };
  return [
    targetTable(`${name} by dtype and target`, "Dtype", columns, rows, "short"),
    legend(),
    notes.length > 0 && [el("h3", {}, "Faults, by their number in the table"), pagedList("notes", notes, 25, numbered)],
  ];
}

function functionLead({ name, section: part, link, parameters }) {
  const twin = functionOfMethod.get(name) ?? (Object.hasOwn(card.operators, name) && card.operators[name]);
  const symbol = Object.hasOwn(card.symbols, name) && card.symbols[name];
  return separated([
    parameters && code(`${name}(${parameters.join(", ")})`),
    symbol && ["the operator ", code(symbol)],
    card.kind !== "check" && sectionTitle(part),
    functions.has(twin) && ["see also ", functionLink(twin)],
    standardLink(link),
  ].map((words) => words && el("span", {}, words)), " · ");
}

function functionView(name) {
  if (!functions.has(name)) return null;
  const body = card.kind === "search"
    ? faultSections(faults.filter((fault) => fault.functions.includes(name)))
    : filtered([columnChoice()], () => supportTable(name, shownTargets()));
  return { title: name, lead: functionLead(functions.get(name)), body };
}
