// A list of results, and one result with its call, its rule and its reproducer.
const ruleOf = ({ rule, link }) => separated([rule, standardLink(link)], " ");
const newerStandardWords = (target) =>
  `It would not fail under ${target.claims}, which the library claims.`;
const verdictLine = (status, level, target) => [
  statusBadge(status),
  !isCheck && [" ", badge(level)],
  " on ",
  targetLink(target.name),
  `: ${target.description}`,
];

function resultList(target, checks, first) {
  const order = Object.keys(STATUS).filter(isFailure).join("") + "juasp";
  const rank = (check) => order.indexOf(letterOf(target, check));
  const row = (check) =>
    el(
      "li",
      { class: "result" },
      statusBadge(STATUS[letterOf(target, check)]),
      el(
        "div",
        {},
        subjectLink({ result: resultId(target, check) }, code(check.key)),
        el("p", { class: "about" }, resultDetail(target, check).reason),
      ),
      !isCheck && el("small", {}, check.level),
    );
  return pagedList(
    "results",
    checks.filter((check) => rank(check) >= 0).sort((a, b) => rank(a) - rank(b)),
    first,
    row,
  );
}

// What a cell of a table stands for: the results of one function on one target.
function resultsView(name, now) {
  const target = targetNamed(now.on);
  if (!target || !functions.has(name)) return null;
  const all = checksOf(name).filter(
    (check) => letterOf(target, check) !== "." && (!now.in || check.dtype === now.in),
  );
  const checks = now.unfiltered
    ? all
    : all.filter(checkFilter({ ...now, dtype: "" })).filter(statusFilter(target, now));
  const own = silentFirst(faultsIn(target, checks));
  const unfiltered = subjectLink(
    { results: name, on: now.on, in: now.in, unfiltered: "1" },
    `Show all ${number(all.length)}`,
  );
  return {
    title: `${name}${now.in ? `, ${dtypeWords(now.in)},` : ""} on ${target.name}`,
    lead: [functionLink(name), " on ", targetLink(target.name), `: ${target.description}`],
    body: [
      own.length > 0 &&
        section(
          "Faults",
          pagedList("faults", own, 25, (fault) =>
            faultRow([fault], { example: reasonAmong(fault, checks), showTargets: false }),
          ),
        ),
      section(
        `Results (${number(checks.length)})`,
        checks.length < all.length &&
          quiet("Only those that match your filters. ", unfiltered, "."),
        resultList(target, checks, 50),
      ),
    ],
  };
}

function exampleSection({ call, inputs, expected, got, reason, workaround, others }) {
  const block = (text) => text && el("pre", {}, text);
  return (
    (call || reason) &&
    section(
      "Example",
      facts([
        ["What happens", reason],
        ["Input", block(inputs)],
        ["Call", block(call)],
        ["Expected", expected],
        ["Got", got !== reason && got],
        ["Other calls", others && others.split("\n").map((line) => el("div", {}, line))],
        ["Workaround", capitalised(workaround ?? "")],
      ]),
    )
  );
}

function reproducerSection(id, target, { call, reason, guard, prelude, inputs, action }) {
  const command = (option) => code(`xcompat repro scorecard.json ${id} ${option}`);
  if (!action) {
    return (
      call &&
      isRun &&
      section(
        "Reproducer",
        quiet(
          "The call goes beyond the standard's names. If you trust this scorecard, run ",
          command("--trust"),
          ".",
        ),
      )
    );
  }
  const comments = [id, `${target.library}: ${reason}`].map(
    (line) => `# ${line.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, " ")}`,
  );
  const script = present([
    [details().preamble, ...comments].join("\n"),
    guard,
    prelude,
    inputs,
    action,
  ]).join("\n\n");
  return section(
    "Reproducer",
    codeBlock(`${script}\n`, "reproducer"),
    quiet("For a whole bug report: ", command("--issue")),
  );
}

function resultView(id) {
  const target = targetNamed(id.split("/")[0]);
  const check = target && results().checks.find((one) => resultId(target, one) === id);
  if (!check || letterOf(target, check) === ".") return null;
  const letter = letterOf(target, check);
  const detail = resultDetail(target, check);
  const accuracy = accuracyOf(target, check);
  const isNewer = details().newerStandard[target.index].includes(check.row);
  const others = targets.filter((other) => other !== target && letterOf(other, check) !== ".");
  const otherRow = (other) =>
    el(
      "li",
      { class: "result" },
      statusBadge(STATUS[letterOf(other, check)]),
      el(
        "div",
        {},
        subjectLink({ result: resultId(other, check) }, code(other.name)),
        el("p", { class: "about" }, resultDetail(other, check).reason),
      ),
    );
  return {
    title: check.key,
    lead: verdictLine(STATUS[letter], check.level, target),
    body: [
      facts([
        ["Function", functionLink(check.name)],
        ["Rule", ruleOf(detail)],
        [
          "Fault",
          faultsIn(target, [check]).map((fault) =>
            el("div", {}, subjectLink({ fault: fault.id }, fault.title)),
          ),
        ],
        [letter === "p" ? "Note" : "Skipped", !isFailure(letter) && detail.reason],
        ["Newer standard", isNewer && newerStandardWords(target)],
        ["Accuracy", accuracy && accuracyWords(accuracy)],
        ["Worst input", accuracy?.worstInput && code(accuracy.worstInput)],
      ]),
      isFailure(letter) && [exampleSection(detail), reproducerSection(id, target, detail)],
      others.length > 0 &&
        section("On other targets", el("ul", { class: "rows" }, others.map(otherRow))),
    ],
  };
}
