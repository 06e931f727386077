// One fault: what sets it off, the rule that it breaks, and how to reproduce it.
const NAMED_FUNCTIONS = 12;

function functionLinks(names) {
  const links = separated(names.map(functionLink), ", ");
  if (names.length <= NAMED_FUNCTIONS) return links;
  return el("details", {}, el("summary", {}, plural(names.length, "function")), links);
}

function gainWords(fault) {
  const others = Object.entries(fault.gains)
    .filter(([name, gain]) => gain > 0 && name !== "must")
    .map(([name, gain]) => `${points(gain)} on ${name}`);
  return present([fault.points > 0 && `${points(fault.points)} points of the score`, others]).join(
    ", ",
  );
}

// Another library may fail the same checks for a reason of its own, so its faults are named.
function sameChecksElsewhere(fault) {
  const checks = checksOfFault(fault);
  const others = targets.filter((target) => target.name !== fault.target && tally(target, checks));
  const row = (target) => {
    const counts = tally(target, checks);
    const own = faultsIn(target, checks).sort(
      (a, b) => fault.group.includes(b) - fault.group.includes(a),
    );
    const links = own
      .slice(0, 3)
      .map((other) => el("div", {}, subjectLink({ fault: other.id }, other.title)));
    const words = counts.failed
      ? `${number(counts.failed)} of ${number(checks.length)} fail`
      : tallyWords(counts).replace(/^\w+, /, "");
    return el(
      "li",
      { class: "elsewhere" },
      targetLink(target.name),
      badge(`${SYMBOLS[counts.verdict]} ${words}`, counts.verdict),
      el("div", {}, links, own.length > 3 && el("small", {}, `and ${own.length - 3} more`)),
    );
  };
  others.sort((a, b) => tally(b, checks).failed - tally(a, checks).failed);
  return (
    others.length > 0 &&
    section("The same checks on other targets", el("ul", { class: "rows" }, others.map(row)))
  );
}

function faultView(id) {
  const fault = faults.find((one) => one.id === id);
  const target = fault && targetNamed(fault.target);
  if (!target) return null;
  const detail = faultDetail(fault);
  return {
    title: fault.title,
    lead: verdictLine(fault.status, fault.level, target),
    body: [
      facts([
        [TRIGGER, triggerWords(fault.trigger)],
        ["Called from", fault.callers.map((line) => el("div", {}, code(line)))],
        ["To mend it", fault.remedy],
        ["Functions", functionLinks(fault.functions)],
        ["Owner", fault.owner],
        ["Rule", ruleOf({ rule: fault.rule || detail.rule, link: fault.link || detail.link })],
        ["Newer standard", fault.newerStandard && newerStandardWords(target)],
        ["A fix gains", gainWords(fault)],
        [
          "Also on",
          separated(
            fault.group
              .filter((other) => other !== fault)
              .map((other) => subjectLink({ fault: other.id }, code(other.target))),
            ", ",
          ),
        ],
        ["Versions", faultVersions(fault)],
        ["Known as", fault.known_as && code(fault.known_as)],
        ["Id", code(fault.id)],
      ]),
      exampleSection({ ...detail, reason: fault.reason }),
      reproducerSection(fault.id, target, detail),
      sameChecksElsewhere(fault),
      section(
        `Failing results (${number(fault.count)})`,
        resultList(target, checksOfFault(fault), 8),
      ),
    ],
  };
}
