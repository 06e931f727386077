// What passes in one mode, on one device or in one dtype, and fails in another.
const DIFFERENCES = { modes: "mode-mismatch", devices: "device-mismatch", dtypes: "dtype-gap" };

// A finding's checks may differ in opposite ways, so each check is a difference of its own.
const differences = once(() =>
  results().findings.flatMap(([kind, names, rows, float32Fix]) => {
    const sides = names.map(targetNamed).filter(Boolean);
    return checksAt(distinct(rows)).map((check) => ({
      kind,
      sides,
      check,
      float32Fix,
      letters: sides.map((target) => letterOf(target, check)),
    }));
  }),
);

const dtypesWords = (checks) => dtypesOf(checks).map(dtypeWords).join(", ");

// A row holds the checks of one function that have the same statuses, so any of them is an example.
function mismatchRow(same, columns) {
  const checks = same.map(({ check }) => check);
  const [check] = checks;
  const statusCell = (target) => {
    const letter = letterOf(target, check);
    if (letter === ".") return el("td", {});
    return cell({
      tone: tally(target, [check]).verdict,
      silent: isSilent(letter),
      words: STATUS[letter],
      label: `${check.key} on ${target.name}: ${STATUS[letter]}`,
      subject: { result: resultId(target, check) },
    });
  };
  const failing = columns.find((target) => isFailure(letterOf(target, check)));
  const head = rowHead(
    functionLink(check.name),
    el("span", { class: "dtypes" }, ` ${dtypesWords(checks)}`),
    el("small", { class: "example" }, resultDetail(failing, check).reason),
  );
  return el("tr", { "data-function": check.name }, head, columns.map(statusCell));
}

function mismatchTables(shown, between) {
  const shared = ({ sides: [first] }) =>
    first.name.split(":")[0] +
    (between === "modes" ? ` on ${first.device}` : ` in ${first.mode} mode`);
  return [...groupBy(shown, shared)].map(([title, own]) => {
    const involved = new Set(own.flatMap(({ sides }) => sides));
    const columns = targets.filter((target) => involved.has(target));
    const pattern = ({ check }) =>
      [check.name, ...columns.map((target) => STATUS[letterOf(target, check)])].join();
    const [silent, loud] = [true, false].map((wanted) =>
      own.filter(({ letters }) => letters.some(isSilent) === wanted),
    );
    const group = (words, some) =>
      some.length > 0 && [
        groupRow(words, columns),
        [...groupBy(some, pattern).values()]
          .sort(operatorsLast)
          .map((same) => mismatchRow(same, columns)),
      ];
    const rows = [
      group("Silently wrong on one side", silent),
      group("Fails openly on one side", loud),
    ];
    return section(
      title,
      targetTable(`Differences of ${title}`, "Function", columns, rows, "described"),
    );
  });
}

const operatorsLast = ([a], [b]) =>
  a.check.name.startsWith("_") - b.check.name.startsWith("_") ||
  a.check.name.localeCompare(b.check.name);

function gapList(shown) {
  const byCause = groupBy(shown, ({ check, sides, letters, float32Fix }) =>
    [check.name, sides[0].name, letters, float32Fix].join(),
  );
  const shared = groupBy([...byCause.values()].sort(operatorsLast), (same) => {
    const [{ check, sides, letters, float32Fix }] = same;
    return [
      check.name,
      sides[0].family,
      letters,
      float32Fix,
      dtypesWords(same.map((one) => one.check)),
    ].join();
  });
  const row = (byTarget) => {
    const [
      {
        check,
        sides: [target],
        letters,
        float32Fix,
      },
    ] = byTarget[0];
    const byDtype = groupBy(
      byTarget[0].map((one) => one.check),
      (one) => one.dtype,
    );
    const links = [...byDtype].map(([dtype, [first]]) =>
      subjectLink({ result: resultId(target, first) }, dtype),
    );
    const where = el("b", {}, targetsWords(byTarget.map(([one]) => one.sides[0])));
    const fix =
      float32Fix != null && `computing in float32 ${float32Fix ? "fixes" : "does not fix"} it`;
    return el(
      "li",
      { class: "result" },
      statusBadge(STATUS[letters[0]]),
      el(
        "div",
        {},
        functionLink(check.name),
        " in ",
        separated(links, ", "),
        el(
          "p",
          { class: "about" },
          separated([where, resultDetail(target, check).reason, fix], " · "),
        ),
      ),
    );
  };
  return pagedList("gaps", [...shared.values()], 50, row);
}

function differencesView(now) {
  const kinds = Object.keys(DIFFERENCES).filter((name) =>
    differences().some(({ kind }) => kind === DIFFERENCES[name]),
  );
  const controls = [
    select("between", "Between", kinds, now.between ?? kinds[0] ?? "modes"),
    textFilter("Function"),
    choice("library", "Library", distinct(differences().map(({ sides }) => sides[0].family))),
    dtypeChoice(differences().map(({ check }) => check)),
    choice("level", "Level", LEVELS),
    choice("status", "Status", [["silent", "any silent"], ...FAILURES]),
  ];
  const body = filtered(controls, ({ between = kinds[0], name, library, dtype, level, status }) => {
    const [names, keep] = [functionsMatching(name), checkFilter({ dtype, level })];
    const shown = differences().filter(
      ({ kind, check, sides, letters }) =>
        kind === DIFFERENCES[between] &&
        names.has(check.name) &&
        keep(check) &&
        (!library || sides[0].family === library) &&
        letters.some((letter) => hasStatus(STATUS[letter], status)),
    );
    if (!shown.length) return [tallyLine("0 checks"), nothingPasses("differences")];
    const counted = `${plural(shown.length, "check")} of ${plural(distinct(shown.map(({ check }) => check.name)).length, "function")}`;
    if (between === "dtypes")
      return [
        tallyLine(`${counted}, failing in one dtype and passing in a sibling.`),
        gapList(shown),
      ];
    return [
      tallyLine(`${counted}. A row stands for the checks that differ alike, and shows the first.`),
      mismatchTables(shown, between),
    ];
  });
  return {
    title: "Differences",
    lead: "Calls that one release of a library gets right in one place and not in another.",
    body,
  };
}
