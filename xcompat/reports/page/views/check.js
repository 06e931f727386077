// The overview of `xcompat check`: a user's own functions, by dtype and target.
function checkOverview() {
  const controls = [
    textFilter("Function"),
    dtypeChoice(results().checks),
    choice("status", "Verdict", [["failure", "fails somewhere"]]),
    columnChoice(),
  ];
  const table = filtered(controls, ({ name, dtype, status }) => {
    const [columns, wanted] = [shownTargets(), functionsMatching(name)];
    const fails = (fn) => columns.some((target) => tally(target, checksOf(fn))?.failed);
    const checks = [...wanted]
      .filter((fn) => !status || fails(fn))
      .flatMap(checksOf)
      .filter(checkFilter({ dtype }));
    if (!checks.length) return nothingPasses("");
    const head = (fn, own) => [
      functionLink(fn),
      el("span", { class: "dtypes" }, ` ${dtypeWords(own)}`),
    ];
    return supportTable("Functions by dtype and target", "Function", checks, columns, head, "long");
  });
  return {
    title: "Where these functions work",
    lead: [
      `${plural(functions.size, "function")} on ${plural(targets.length, "target")}, held against what each gives on NumPy. `,
      sources(),
    ],
    body: [targetsTable(allTargets), table, problemsSection()],
  };
}

function workingFunctions(target) {
  const working = [...functions.keys()].filter(
    (name) => tally(target, checksOf(name))?.verdict === "yes",
  );
  return `${working.length} of ${functions.size}`;
}
