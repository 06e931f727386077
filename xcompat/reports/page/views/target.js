// One target: its figures, its faults, and what exactly was tested.
function figureTiles(target) {
  const tile = ([name, words]) => {
    const score = target.scores[name];
    return el(
      "li",
      {},
      el("span", {}, words),
      el("b", {}, target.figures[name]),
      meter(score?.percent),
      el("small", {}, capitalised(FIGURE_MEANINGS[name])),
      score?.percent != null &&
        el(
          "small",
          {},
          `${number(score.failed)} of ${number(score.passed + score.failed)} results fail`,
        ),
    );
  };
  return el("ul", { class: "tiles" }, Object.entries(FIGURE_NAMES).map(tile));
}

function targetShortcuts(target) {
  const eager = targetNamed(target.name.replace(/\w+$/, "eager"));
  const links = [
    !isSearch && viewLink(listOfFunctions, { columns: target.name }, "Every function"),
    target.faults.length > 0 && viewLink("faults", { of: target.name }, "Filter its faults"),
    isRun &&
      eager &&
      eager !== target &&
      !eager.unavailable &&
      viewLink(
        "matrix",
        { columns: `${eager.name},${target.name}`, fails: target.name, passes: eager.name },
        "Fails here, passes in eager mode",
      ),
    card.hasAccuracy && viewLink("accuracy", { columns: target.name }, "Accuracy"),
    card.history.some((line) => line.target === target.name) &&
      viewLink("history", { of: target.name }, "History"),
  ];
  return el("p", { class: "shortcuts" }, links);
}

function targetView(name) {
  const target = targetNamed(name);
  if (!target) return null;
  const notes =
    (isRun || target.unavailable) &&
    target.notes.map((note) => el("p", { class: "notice" }, capitalised(note)));
  if (target.unavailable) return { title: name, body: notes };
  const silent = target.faults.filter((fault) => fault.silent).length;
  const counts = `${plural(target.faults.length, "fault")}, ${number(silent)} silent`;
  return {
    title: name,
    lead: `${present([target.description, counts, measuredOn([target])]).join(". ")}.`,
    body: [
      notes,
      isRun && figureTiles(target),
      targetShortcuts(target),
      target.faults.length
        ? faultSections(target.faults, { showTargets: false })
        : empty("No fault was found."),
      section(
        "What was tested",
        facts([
          ["Versions", target.versions],
          ["Claims", target.claims && `Array API ${target.claims}`],
          ["Dtypes", target.dtypes.join(", ")],
          ["Hardware", target.hardware],
          [
            "Settings",
            Object.entries(target.settings).map(([setting, value]) =>
              el("div", {}, `${setting}: ${value}`),
            ),
          ],
          ["To repeat", target.command && code(target.command)],
        ]),
      ),
      target.citation && section("To cite", codeBlock(target.citation, "citation")),
    ],
  };
}
