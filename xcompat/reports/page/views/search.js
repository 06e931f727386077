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

// `best` is the function to show in full, if the words are about one.
function functionsFound(terms) {
  // "triangular solve" is one name, and "sum mean" two.
  const joined = functionsCalled(terms.join("_"));
  const found = terms.length > 1 && !joined.exact.length ? terms.map(functionsCalled) : [joined];
  const all = distinct([...found.flatMap((one) => one.exact), ...joined.similar]);
  const isAboutOne =
    found.every((one) => one.exact.length) || (all.length === 1 && terms.length === 1);
  // Who searches for "NaN" or "inf" wants faults, and not the constant.
  return { all, best: isAboutOne && functions.get(all[0]).section !== "constants" && all[0] };
}

function faultsFound({ dtypes, targets: named, terms }) {
  const inDtype = (fault) =>
    checksOfFault(fault).some((check) => dtypes.some((dtype) => check.dtypes.includes(dtype)));
  const found = faultsMatching(terms.join(" ")).filter(
    (fault) =>
      (!named || named.some((target) => target.name === fault.target)) &&
      (!dtypes.length || inDtype(fault)),
  );
  return silentFirst(found);
}

function dtypeSection(dtype, columns, named) {
  const checks = results().checks.filter((check) => check.dtype === dtype);
  if (!checks.length) return null;
  const byFunction = [...groupBy(checks, (check) => check.name).values()];
  const verdicts = new Map(
    columns.map((target) => [target, byFunction.map((own) => tally(target, own)?.verdict)]),
  );
  const row = (verdict) =>
    el(
      "tr",
      {},
      rowHead(VERDICTS[verdict]),
      columns.map((target) => {
        const count = verdicts.get(target).filter((one) => one === verdict).length;
        const label = `${dtype} on ${target.name}: ${VERDICTS[verdict]} for ${plural(count, "function")}`;
        const subject = {
          q: "",
          view: listOfFunctions,
          dtype,
          answer: verdict,
          columns: target.name,
        };
        return count ? cell({ tone: verdict, words: number(count), label, subject }) : el("td", {});
      }),
    );
  const filters = { dtype, columns: named?.map((target) => target.name).join() };
  const table = targetTable(
    `Functions in ${dtype}`,
    "Functions",
    columns,
    ["yes", "partly", "no", "absent"].map(row),
    "figures short",
  );
  return section(viewLink(listOfFunctions, filters, `${dtype} in every function ›`), table);
}

function noMatch(text) {
  const like = distinct(wordsOf(text).flatMap(namesLike));
  const scope = isRun
    ? "Only the standard's functions and a few others are checked, and a filtered run has fewer. "
    : "";
  const examples = EXAMPLE_QUERIES.filter((q) => present(searchSections(q)).length);
  return el(
    "div",
    { class: "empty", role: "status" },
    el(
      "p",
      {},
      el("b", {}, "Nothing matches ", code(text), ". "),
      like.length > 0 && ["Did you mean ", separated(like.map(queryLink), " or "), "?"],
    ),
    el(
      "p",
      {},
      scope,
      "Search for a function, an operator, a dtype, a target, or words of a fault",
      examples.length > 0 && [": ", separated(examples.map(queryLink), ", ")],
      ".",
    ),
  );
}

function searchSections(text) {
  const query = understood(text);
  const columns = (query.targets ?? targets).filter((target) => !target.unavailable);
  const hasTables = !isSearch && columns.length > 0;
  const { all, best: named } = functionsFound(query.terms);
  const best = hasTables && named;
  const others = all.filter((name) => name !== best);
  const bestChecks = best ? checksOf(best) : [];
  const noted = new Set(columns.flatMap((target) => (best ? faultsIn(target, bestChecks) : [])));
  const found = alikeTogether(faultsFound(query).filter((fault) => !noted.has(fault)));
  const chips = el("p", { class: "shortcuts" }, others.map(functionLink));
  return [
    best &&
      section(
        functionLink(best),
        el("p", { class: "quiet" }, functionLead(functions.get(best))),
        others.length > 0 && chips,
        dtypeTable(best, columns, query.dtypes),
      ),
    !best && others.length > 0 && section("Functions", chips),
    hasTables &&
      !query.terms.length &&
      query.dtypes.map((dtype) => dtypeSection(dtype, columns, query.targets)),
    query.targets &&
      !query.terms.length &&
      !query.dtypes.length &&
      section("Targets", targetsTable(query.targets)),
    found.length > 0 &&
      section(
        `${noted.size ? "Other faults" : "Faults"} (${number(found.length)})`,
        faultList("faults", found, { example: true }, 10),
      ),
  ];
}

function searchView({ q }) {
  const text = q.trim();
  const sections = present(searchSections(text));
  if (!sections.length && resultView(text))
    sections.push(section("Result", subjectLink({ result: text }, code(text))));
  return { title: `Search: ${text}`, body: sections.length ? sections : noMatch(text) };
}
