// Lists of faults, and the view of all of them.
const SILENT_MEANING = "The call returns a wrong answer, and nothing warns of it.";
const TO_DO_MEANING = "Points are what the score gains when the fault is fixed.";

const points = (gain) => (gain < 0.005 ? "<0.01" : `+${gain.toFixed(2)}`);

// A list shows each group once, with those of its members that are among `some`.
function alikeTogether(some) {
  const wanted = new Set(some);
  const groups = some.map((fault) => fault.group.filter((member) => wanted.has(member)));
  return groups.filter(([first], i) => first === some[i]);
}

// Those of `some` that are in a ranking of summary.py, in its order.
function ranked(name, some) {
  const wanted = new Set(some);
  return card.rankings[name].map((index) => faults[index]).filter((fault) => wanted.has(fault));
}

const silentFirst = (some) => distinct([...ranked("silent", some), ...ranked("toDo", some)]);

function gainOf({ gain: [figure, gain] }) {
  return (
    gain > 0 &&
    el(
      "span",
      { class: classes("gain", figure !== "must" && "quiet") },
      el("b", {}, points(gain)),
      el("small", {}, figure === "must" ? "points" : `on ${figure}`),
    )
  );
}

// The trigger of a check's fault is a line of the user's code.
const TRIGGER = isCheck ? "Line" : "Trigger";
const triggerWords = (trigger) => (isCheck && trigger ? code(trigger) : trigger);
const triggerLine = ({ title, trigger }) =>
  !title.includes(trigger) &&
  el("p", {}, el("span", { class: "quiet" }, `${TRIGGER}: `), triggerWords(trigger));

// A fault's own example may be of another function than the one that the reader is looking at.
function reasonAmong(fault, checks) {
  const own = checksOfFault(fault);
  const first = own.find((check) => checks.includes(check));
  const target = targetNamed(fault.target);
  const fits = !isCheck && first !== own[0] && STATUS[letterOf(target, first)] === fault.status;
  return fits ? resultDetail(target, first).reason : fault.reason;
}

// `example` is true for the fault's own, or the text of another.
function faultRow(group, { example, showTargets = targets.length > 1 }) {
  const [fault] = group;
  const where =
    showTargets && el("b", {}, targetsWords(group.map((one) => targetNamed(one.target))));
  return el(
    "li",
    { class: "fault" },
    statusBadge(fault.status),
    el(
      "div",
      {},
      el("a", { class: "title", href: subjectAddress({ fault: fault.id }) }, fault.title),
      triggerLine(fault),
      example && el("p", { class: "example" }, example === true ? fault.reason : example),
      fault.remedy && el("p", {}, el("span", { class: "quiet" }, "To mend it: "), fault.remedy),
      el(
        "p",
        { class: "about" },
        separated(
          [
            where,
            !isCheck && fault.level,
            `owner: ${fault.owner}`,
            fault.newerStandard && "only under a newer standard than it claims",
            example === true && code(fault.id),
          ],
          " · ",
        ),
      ),
    ),
    gainOf(fault),
  );
}

// Each item of `groups` is a list of faults that are alike.
const faultList = (name, groups, options, first = 25) =>
  pagedList(name, groups, first, (group) => faultRow(group, options));

// The silent faults with an example each, and then a to-do list.
function faultSections(some, options = {}) {
  const [silent, rest] = ["silent", "toDo"].map((name) => alikeTogether(ranked(name, some)));
  return [
    silent.length > 0 &&
      section(
        `Silent faults (${number(silent.length)})`,
        quiet(SILENT_MEANING),
        faultList("silent", silent, { ...options, example: true }, 10),
      ),
    rest.length > 0 &&
      section(
        `${isRun ? "To do, by points" : "Other faults"} (${number(rest.length)})`,
        isRun && quiet(TO_DO_MEANING),
        faultList("to-do", rest, { ...options, example: !isRun }),
      ),
  ];
}

// A word such as "all" or "sign" names a function, and occurs by chance in many other faults.
function concerns(word) {
  const [{ exact }, lower] = [functionsCalled(word), word.toLowerCase()];
  if (exact.length) {
    return (fault) =>
      fault.functions.some((name) => exact.includes(name)) ||
      fault.title.toLowerCase().split(/[ ,:]/).includes(lower);
  }
  return (fault) =>
    [
      fault.id,
      fault.title,
      fault.trigger,
      fault.owner,
      fault.reason,
      fault.status,
      ...fault.functions,
    ].some((text) => text.toLowerCase().includes(lower));
}

function hasStatus(status, wanted) {
  if (wanted === "failure") return FAILURES.includes(status);
  return wanted === "silent" ? FAILURES.slice(0, 2).includes(status) : !wanted || status === wanted;
}

const faultsMatching = (text = "") =>
  wordsOf(text).reduce((left, word) => left.filter(concerns(word)), faults);

function faultsView() {
  const controls = [
    textFilter("Function or words"),
    targets.length > 1 &&
      choice(
        "of",
        "Target",
        targets.map((target) => target.name),
      ),
    choice("status", "Status", [["silent", "any silent"], ...FAILURES]),
    !isCheck && choice("level", "Level", LEVELS),
    choice("owner", "Owner", distinct(faults.map((fault) => fault.owner)).sort()),
  ];
  const body = filtered(controls, (now) => {
    const shown = faultsMatching(now.name).filter(
      (fault) =>
        hasStatus(fault.status, now.status) &&
        (!now.of || fault.target === now.of) &&
        (!now.level || fault.level === now.level) &&
        (!now.owner || fault.owner === now.owner),
    );
    const groups = alikeTogether(shown).length;
    const shared = groups < shown.length && `, ${number(groups)} of them distinct`;
    return [
      tallyLine(plural(shown.length, "fault"), shared, "."),
      shown.length ? faultSections(shown) : nothingPasses("faults"),
    ];
  });
  return {
    title: "Faults",
    lead: "A fault is one root cause: the failures that one fix would mend.",
    body,
  };
}
