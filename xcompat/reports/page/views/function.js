// One function: yes, partly or no for each dtype and target, with its faults as notes.
const NOTES_IN_A_CELL = 2;

// `notes` are groups of faults that are alike, and a cell refers to them by number.
function supportCell(name, dtype, target, checks, notes) {
  const counts = tally(target, checks);
  if (!counts) return el("td", {});
  const own = faultsIn(target, checks);
  const numbers = notes.flatMap((group, i) =>
    group.some((fault) => own.includes(fault)) ? [i + 1] : [],
  );
  return cell({
    tone: counts.verdict,
    silent: counts.silent,
    mostlyFails: counts.failed > counts.passed,
    words: ["yes", "partly", "no"].includes(counts.verdict) && VERDICTS[counts.verdict],
    below:
      numbers.slice(0, NOTES_IN_A_CELL).join(",") + (numbers.length > NOTES_IN_A_CELL ? "…" : ""),
    label: `${name}, ${dtypeWords(dtype)}, on ${target.name}: ${tallyWords(counts)}`,
    subject: { results: name, on: target.name, in: dtype, unfiltered: "1" },
  });
}

// A row for each dtype of each of the checks' functions. `headOf` takes the name and the dtype.
function supportTable(label, corner, checks, columns, headOf, kind) {
  const notes = alikeTogether(silentFirst(columns.flatMap((target) => faultsIn(target, checks))));
  const rows = [...groupBy(checks, (check) => check.name)].map(([name, own]) => {
    const byDtype = groupBy(own, (check) => check.dtype);
    return dtypesOf(own).map((dtype) =>
      el(
        "tr",
        { class: dtype === state().dtype && "chosen" },
        rowHead(headOf(name, dtype)),
        columns.map((target) => supportCell(name, dtype, target, byDtype.get(dtype), notes)),
      ),
    );
  });
  const numbered = (group) => {
    const row = faultRow(group, { example: reasonAmong(group[0], checks) });
    row.prepend(el("span", { class: "number" }, notes.indexOf(group) + 1));
    return row;
  };
  return [
    targetTable(label, corner, columns, rows, kind),
    legend(),
    notes.length > 0 && [
      el("h3", {}, "Faults, by their number in the table"),
      pagedList("notes", notes, 25, numbered),
    ],
  ];
}

function dtypeTable(name, columns, onlyDtypes = []) {
  const all = checksOf(name);
  const checks = onlyDtypes.length ? all.filter((check) => onlyDtypes.includes(check.dtype)) : all;
  if (!checks.length)
    return empty(code(name), ` has no check in ${onlyDtypes.join(" or ") || "this scorecard"}.`);
  return supportTable(
    `${name} by dtype and target`,
    "Dtype",
    checks,
    columns,
    (_, dtype) => dtypeWords(dtype),
    "short",
  );
}

function functionLead({ name, section: part, link, parameters }) {
  const twin =
    functionOfMethod.get(name) ?? (Object.hasOwn(card.operators, name) && card.operators[name]);
  const symbol = Object.hasOwn(card.symbols, name) && card.symbols[name];
  return separated(
    [
      parameters && code(`${name}(${parameters.join(", ")})`),
      symbol && ["the operator ", code(symbol)],
      !isCheck && sectionTitle(part),
      functions.has(twin) && ["see also ", functionLink(twin)],
      standardLink(link),
    ].map((words) => words && el("span", {}, words)),
    " · ",
  );
}

function functionView(name) {
  if (!functions.has(name)) return null;
  const body = isSearch
    ? faultSections(faults.filter((fault) => fault.functions.includes(name)))
    : filtered([columnChoice()], () => dtypeTable(name, shownTargets()));
  return { title: name, lead: functionLead(functions.get(name)), body };
}
