// What a query finds. Its words name dtypes, targets and functions, or occur in faults.
const EXAMPLE_QUERIES = ["take uint16", "np.sum", "//", "float16", "NaN"];
const queryLink = (q) => el("a", { href: addressOf({ q }) }, code(q));

function understood(text) {
  const query = { dtypes: [], targets: null, terms: [] };
  for (const word of wordsOf(text)) {
    const [dtype, called] = [dtypeCalled(word), targetsCalled(word)];
    if (dtype) query.dtypes.push(dtype);
    else if (called.length) {
      // "torch inductor" is one target, and "torch jax" several.
      const both = (query.targets ?? called).filter((target) => called.includes(target));
      query.targets = both.length ? both : [...query.targets, ...called];
    } else if (!["in", "on", "for"].includes(word)) query.terms.push(word);
  }
  return query;
}

function functionsFound(terms) {
  // "triangular solve" is one name, and "sum mean" two.
  const joined = functionsCalled(terms.join("_"));
  const found = terms.length > 1 && !joined.exact.length ? terms.map(functionsCalled) : [joined];
  const exact = distinct(found.flatMap((one) => one.exact));
  return { exact, all: distinct([...exact, ...found.flatMap((one) => one.similar)]) };
}

function faultsFound({ dtypes, targets: named, terms }) {
  const inDtype = (fault) =>
    dtypes.some((dtype) => mentions(fault, dtype) || checksOfFault(fault).some((check) => check.dtype === dtype));
  const found = faultsMatching(terms.join(" ")).filter((fault) =>
    (!named || named.some((target) => target.name === fault.target)) && (!dtypes.length || inDtype(fault)));
  return silentFirst(found);
}

function dtypeSection(dtype, columns, named) {
  const checks = results().checks.filter((check) => check.dtype === dtype);
  if (!checks.length) return null;
  const byFunction = [...groupBy(checks, (check) => check.name).values()];
  const verdicts = new Map(columns.map((target) => [target, byFunction.map((own) => tally(target, own)?.verdict)]));
  const row = (verdict) => el("tr", {}, rowHead(VERDICTS[verdict]), columns.map((target) => {
    const count = verdicts.get(target).filter((one) => one === verdict).length;
    const label = `${dtype} on ${target.name}: ${VERDICTS[verdict]} for ${plural(count, "function")}`;
    const subject = { q: "", view: "matrix", dtype, columns: target.name };
    return count ? cell({ tone: verdict, words: number(count), label, subject }) : el("td", {});
  }));
  const filters = { dtype, columns: named?.map((target) => target.name).join() };
  const table = targetTable(`Functions in ${dtype}`, "Functions", columns, ["yes", "partly", "no", "absent"].map(row), "figures short");
  return section(viewLink("matrix", filters, `${dtype} in every function ›`), table);
}

function noMatch(text) {
  const like = distinct(wordsOf(text).flatMap(namesLike));
  const scope = isRun ? "Only the standard's functions and a few others are checked, and a filtered run has fewer. " : "";
  const examples = EXAMPLE_QUERIES.filter((q) => present(searchSections(q)).length);
  return el("div", { class: "empty", role: "status" },
    el("p", {}, el("b", {}, "Nothing matches ", code(text), ". "), like.length > 0 && ["Did you mean ", separated(like.map(queryLink), " or "), "?"]),
    el("p", {}, scope, "Search for a function, an operator, a dtype, a target, or words of a fault",
      examples.length > 0 && [": ", separated(examples.map(queryLink), ", ")], "."));
}

function searchSections(text) {
  const query = understood(text);
  const columns = (query.targets ?? targets).filter((target) => !target.unavailable);
  const { exact, all } = query.terms.length ? functionsFound(query.terms) : { exact: [], all: [] };
  const hasTables = card.kind !== "search" && columns.length > 0;
  const best = hasTables && (exact[0] ?? (all.length === 1 && all[0]));
  const others = all.filter((name) => name !== best);
  const bestChecks = best ? checksOf(best) : [];
  const noted = new Set(columns.flatMap((target) => (best ? faultsIn(target, bestChecks) : [])));
  const found = faultsFound(query).filter((fault) => !noted.has(fault));
  const chips = el("p", { class: "shortcuts" }, others.map(functionLink));
  return [
    best && section(functionLink(best), el("p", { class: "quiet" }, functionLead(functions.get(best))),
      others.length > 0 && chips, supportTable(best, columns, query.dtypes)),
    !best && others.length > 0 && section("Functions", chips),
    hasTables && !query.terms.length && query.dtypes.map((dtype) => dtypeSection(dtype, columns, query.targets)),
    query.targets && !query.terms.length && !query.dtypes.length && section("Targets", targetsTable(query.targets)),
    found.length > 0 && section(`${noted.size ? "Other faults" : "Faults"} (${number(found.length)})`,
      faultList("faults", alikeTogether(found), { example: true }, 10)),
  ];
}

function searchView({ q }) {
  const text = q.trim();
  const isResult = text.split("/").length === 4 && resultView(text);
  const sections = present(isResult ? [section("Result", subjectLink({ result: text }, code(text)))] : searchSections(text));
  return { title: `Search: ${text}`, body: sections.length ? sections : noMatch(text) };
}
