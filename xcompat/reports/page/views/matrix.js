// Every function on every target, with filters.
// The overview of a check is its matrix.
const listOfFunctions = isCheck ? "" : "matrix";

// "any" stands for any of the columns, and "rest" for all of them that do not have to fail.
function comparison({ fails, passes }) {
  const columns = shownTargets();
  const side = (name) =>
    ["any", "rest"].includes(name) ? columns : targets.filter((target) => target.name === name);
  const failing = side(fails || "any");
  const passing = side(passes).filter((target) => target.name !== fails);
  return (check) => {
    if (fails && !failing.some((target) => isFailure(letterOf(target, check)))) return false;
    if (!passes) return true;
    const letters = passing.map((target) => letterOf(target, check));
    return (
      letters.includes("p") &&
      (passes !== "rest" || letters.filter(isFailure).length <= (fails === "any" ? 1 : 0))
    );
  };
}

function checkFilter(now) {
  const compares = comparison(now);
  return (check) =>
    (!now.dtype || check.dtype === now.dtype) &&
    (!now.level || check.level === now.level) &&
    compares(check);
}

const statusFilter =
  (target, { status }) =>
  (check) =>
    letterOf(target, check) !== "." && hasStatus(STATUS[letterOf(target, check)], status);

function matrixCell(name, target, checks, now) {
  const counts = tally(target, checks);
  if (!counts) return null;
  const shares = {
    yes: number(counts.passed),
    partly: `${counts.passed}/${counts.total}`,
    no: `0/${counts.total}`,
  };
  return cell({
    tone: counts.verdict,
    silent: counts.silent,
    mostlyFails: counts.failed > counts.passed,
    words: now.status ? number(counts.all) : shares[counts.verdict],
    label: `${name} on ${target.name}: ${now.status ? statusCount(counts.all, now.status) : tallyWords(counts)}`,
    subject: { results: name, on: target.name, in: now.dtype },
  });
}

const statusCount = (count, status) =>
  `${plural(count, "result")} ${{ failure: "failing", silent: "silently wrong" }[status] ?? `with status ${status}`}`;

function matrix(now) {
  const columns = shownTargets();
  const keep = checkFilter(now);
  const cells = new Map();
  let [checkCount, resultCount] = [0, 0];
  for (const name of functionsMatching(now.name)) {
    if (now.section && functions.get(name).section !== now.section) continue;
    const checks = checksOf(name).filter(keep);
    const own = columns.map((target) =>
      now.status ? checks.filter(statusFilter(target, now)) : checks,
    );
    if (!own.some((some) => some.length)) continue;
    if (now.answer && !columns.some((target, i) => tally(target, own[i])?.verdict === now.answer))
      continue;
    cells.set(name, own);
    checkCount += checks.length;
    resultCount += sum(own, (some) => some.length);
  }
  const counted = now.status ? statusCount(resultCount, now.status) : plural(checkCount, "check");
  const meaning = now.status
    ? "A cell counts only those."
    : "A cell says how many pass, and opens them.";
  if (!cells.size) return [tallyLine("0 functions"), nothingPasses("matrix")];
  const cellOf = (name, target) =>
    matrixCell(name, target, cells.get(name)[columns.indexOf(target)], now);
  return [
    tallyLine(`${plural(cells.size, "function")}, ${counted}. ${meaning}`),
    legend(),
    functionTable("Functions by target", [...cells.keys()], columns, cellOf),
  ];
}

function matrixView() {
  const names = targets.map((target) => [target.name, `${target.family} ${variantOf(target)}`]);
  const sections = bySection([...functions.keys()]).map(([name]) => [name, sectionTitle(name)]);
  const controls = [
    textFilter("Function"),
    sections.length > 1 && choice("section", "Section", sections),
    dtypeChoice(results().checks),
    choice("level", "Level", LEVELS),
    choice("status", "Status", [
      ["failure", "any failure"],
      ["silent", "any silent"],
      ...FAILURES,
      "pass",
      "skipped",
    ]),
    choice(
      "answer",
      "Answer",
      Object.entries(VERDICTS).map(([verdict, words]) => [verdict, words.toLowerCase()]),
    ),
    targets.length > 1 && [
      select("fails", "Fails on", [["", "–"], ["any", "any column"], ...names]),
      select("passes", "Passes on", [
        ["", "–"],
        ["any", "any column"],
        ["rest", "all other columns"],
        ...names,
      ]),
    ],
    columnChoice(),
  ];
  return { title: "Functions by target", body: filtered(controls, matrix) };
}
