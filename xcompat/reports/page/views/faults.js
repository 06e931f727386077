// Lists of faults, and the view of all of them.
const SILENT_MEANING = "The call returns a wrong answer, and nothing warns of it.";
const TO_DO_MEANING = "Points are what the score gains when the fault is fixed.";

const points = (gain) => (gain < 0.005 ? "<0.01" : `+${gain.toFixed(2)}`);
const otherGains = (fault) =>
  Object.entries(fault.gains).filter(([name, gain]) => gain > 0 && name !== "must" && name !== "supported");

function byPoints(some) {
  const elsewhere = (fault) => sum(otherGains(fault), ([, gain]) => gain);
  const level = (fault) => LEVELS.indexOf(fault.level);
  return [...some].sort((a, b) => b.points - a.points || level(a) - level(b) || elsewhere(b) - elsewhere(a));
}

// Several modes of a library often have the same fault. A list shows it once.
const alikeTogether = (some) =>
  [...groupBy(some, (fault) => [fault.title, fault.trigger, fault.owner, fault.level, fault.status].join("\n")).values()];

function gainOf(fault) {
  const [name, gain] = fault.points > 0 ? ["points", fault.points] : otherGains(fault)[0] ?? [];
  return name && el("span", { class: name === "points" ? "gain" : "gain quiet" }, el("b", {}, points(gain)), el("small", {}, name));
}

const triggerLine = ({ title, trigger }) =>
  !title.includes(trigger) && el("p", {}, el("span", { class: "quiet" }, "Trigger: "), trigger);

// A fault's own example may be of another function than the one that the reader is looking at.
function reasonAmong(fault, checks) {
  const own = checksOfFault(fault);
  const first = own.find((check) => checks.includes(check));
  const target = targetNamed(fault.target);
  const fits = first !== own[0] && STATUS[letterOf(target, first)] === fault.status;
  return fits ? resultDetail(target, first).reason : fault.reason;
}

// `example` is true for the fault's own, or the text of another.
function faultRow(group, { example, showTargets = targets.length > 1 }) {
  const [fault] = group;
  const where = showTargets && separated(group.map((one) => subjectLink({ fault: one.id }, one.target)), ", ");
  return el("li", { class: "fault" }, statusBadge(fault.status),
    el("div", {},
      el("a", { class: "title", href: subjectAddress({ fault: fault.id }) }, fault.title),
      triggerLine(fault),
      example && el("p", { class: "example" }, example === true ? fault.reason : example),
      el("p", { class: "about" }, separated([
        where, fault.level, `owner: ${fault.owner}`, fault.functions.length > 1 && plural(fault.functions.length, "function"),
        example === true && code(fault.id),
      ], " · "))),
    gainOf(fault));
}

// Each item of `groups` is a list of faults that are alike.
const faultList = (name, groups, options, first = 25) => pagedList(name, groups, first, (group) => faultRow(group, options));

// The silent faults with an example each, and then a to-do list.
function faultSections(some, options = {}) {
  const silent = some.filter((fault) => fault.silent);
  const rest = isRun ? byPoints(some) : some.filter((fault) => !fault.silent);
  return [
    silent.length > 0 && section(`Silent faults (${number(silent.length)})`, quiet(SILENT_MEANING),
      faultList("silent", alikeTogether(silent), { ...options, example: true }, 10)),
    rest.length > 0 && section(`${isRun ? "To do, by points" : "Other faults"} (${number(rest.length)})`,
      isRun && quiet(TO_DO_MEANING), faultList("to-do", alikeTogether(rest), { ...options, example: !isRun })),
  ];
}

function mentions(fault, word) {
  const text = [fault.id, fault.title, fault.trigger, fault.owner, fault.reason].join(" ");
  return text.toLowerCase().includes(word.toLowerCase());
}

function hasStatus(status, wanted) {
  if (wanted === "failure") return FAILURES.includes(status);
  return wanted === "silent" ? FAILURES.slice(0, 2).includes(status) : !wanted || status === wanted;
}

function faultsMatching(text = "") {
  return wordsOf(text).reduce((left, word) => {
    const { exact } = functionsCalled(word);
    return left.filter((fault) => mentions(fault, word) || fault.functions.some((name) => exact.includes(name)));
  }, faults);
}

function faultsView() {
  const controls = [
    textFilter("Function or words"),
    targets.length > 1 && choice("of", "Target", targets.map((target) => target.name)),
    choice("status", "Status", [["silent", "any silent"], ...FAILURES]),
    choice("level", "Level", LEVELS),
    choice("owner", "Owner", distinct(faults.map((fault) => fault.owner)).sort()),
  ];
  const body = filtered(controls, (now) => {
    const shown = faultsMatching(now.name).filter((fault) =>
      hasStatus(fault.status, now.status) && (!now.of || fault.target === now.of)
      && (!now.level || fault.level === now.level) && (!now.owner || fault.owner === now.owner));
    return [tallyLine(plural(shown.length, "fault")), shown.length ? faultSections(shown) : nothingPasses("faults")];
  });
  return { title: "Faults", lead: "A fault is one root cause: the failures that one fix would mend.", body };
}
