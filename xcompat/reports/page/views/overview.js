// The first view: a row for each target, then the faults that matter most.
const FIGURE_NAMES = {
  must: "Score",
  supported: "Supported",
  linalg: "linalg",
  fft: "fft",
  should: "Should",
  extra: "Extra",
};
const FIGURE_MEANINGS = {
  must: "what the core standard requires",
  supported: "the same, on the dtypes that the library has",
  linalg: "the linear algebra extension",
  fft: "the Fourier transform extension",
  should: "what the standard recommends",
  extra: "outside the standard, such as float16",
};
const OTHER_FIGURES = Object.keys(FIGURE_NAMES).slice(1);

function measuredOn(some) {
  const dates = distinct(some.flatMap((target) => target.dates)).sort();
  if (!dates.length) return "";
  return dates.length === 1
    ? `Measured on ${dates[0]}`
    : `Measured from ${dates[0]} to ${dates.at(-1)}`;
}

const meter = (percent) =>
  el(
    "span",
    { class: "meter", "aria-hidden": "true" },
    el("span", { style: `width: ${Number(percent)}%` }),
  );

function targetRow(target) {
  const notes = isRun || target.unavailable ? target.notes : [];
  const head = rowHead(
    targetLink(target.name),
    el("small", {}, target.description),
    notes.map((note) =>
      el("small", { class: (target.partial || target.unavailable) && "note" }, capitalised(note)),
    ),
  );
  if (target.unavailable)
    return el("tr", {}, head, el("td", { colspan: isRun ? 3 + OTHER_FIGURES.length : 3 }));
  const silent = target.faults.filter((fault) => fault.silent).length;
  return el(
    "tr",
    {},
    head,
    isRun &&
      el(
        "td",
        { class: "score" },
        el("b", {}, target.figures.must),
        meter(target.scores.must?.percent),
      ),
    isSearch && el("td", {}, number(target.programs)),
    isCheck && el("td", {}, workingFunctions(target)),
    el("td", {}, number(target.faults.length)),
    el("td", {}, silent ? badge(number(silent), "silent") : "0"),
    isRun && OTHER_FIGURES.map((name) => el("td", { class: "wide quiet" }, target.figures[name])),
  );
}

function targetsTable(some) {
  const head = (words, title, kind) => el("th", { scope: "col", title, class: kind }, words);
  const heads = el(
    "tr",
    {},
    head("Target"),
    isRun && head("Score", FIGURE_MEANINGS.must, "score"),
    isSearch && head("Programs"),
    isCheck && head("Working", "functions that pass in every dtype"),
    head("Faults", "root causes"),
    head("Silent", "faults that give a wrong answer, with no exception"),
    isRun && OTHER_FIGURES.map((name) => head(FIGURE_NAMES[name], FIGURE_MEANINGS[name], "wide")),
  );
  return el(
    "table",
    { class: "plain targets", "aria-label": "Targets" },
    el("thead", {}, heads),
    el("tbody", {}, some.map(targetRow)),
  );
}

function leadingFaults() {
  const [silent, toDo] = ["leadingSilent", "leadingToDo"].map((name) =>
    card.rankings[name].map((index) => faults[index].group),
  );
  const more = (filters, words) => el("p", {}, viewLink("faults", filters, `${words} ›`));
  return [
    silent.length > 0 &&
      section(
        "Silent faults",
        quiet(SILENT_MEANING),
        faultList("silent", silent, { example: true }),
        more({ status: "silent" }, "All silent faults"),
      ),
    toDo.length > 0 &&
      section(
        isRun ? "To do, by points" : "Other faults",
        isRun && quiet(TO_DO_MEANING),
        faultList("to-do", toDo, { example: !isRun }),
        more({}, "All faults"),
      ),
  ];
}

function originRow({ function: name, dtype, subject, axis, answers, workaround }) {
  const answer = ({ place, status, words, result }) => {
    const tone = status === "pass" ? "yes" : "no";
    const attributes = {
      class: `answer ${tone}`,
      href: result ? subjectAddress({ result }) : null,
    };
    return el(result ? "a" : "span", attributes, el("b", {}, place), `${SYMBOLS[tone]} ${words}`);
  };
  return el(
    "li",
    { class: "origin" },
    el(
      "div",
      {},
      functionLink(name),
      ` in ${dtype}`,
      el("p", { class: "about" }, `${subject}, by ${axis}`),
    ),
    el(
      "div",
      {},
      answers.map(answer),
      workaround && el("p", { class: "about" }, `Workaround: ${workaround}`),
    ),
  );
}

function sources() {
  const date = measuredOn(allTargets);
  return [date && `${date}. `, viewLink("method", {}, "Method and data"), "."];
}

const problemsSection = () =>
  card.problems.length > 0 &&
  section(
    "Problems of the run",
    quiet("These are in a case or in xcompat, not in a library."),
    el(
      "ul",
      { class: "rows" },
      card.problems.map((problem) => el("li", {}, problem)),
    ),
  );

function overview() {
  if (isCheck) return checkOverview();
  const standard = standardLink(
    `https://data-apis.org/array-api/${card.standard}/`,
    `Array API standard ${card.standard}`,
  );
  if (isSearch) {
    return {
      title: "Faults found by search",
      lead: [
        "Generated calls and programs, judged by the ",
        standard,
        ". A search has no score. ",
        sources(),
      ],
      body: [
        targetsTable(allTargets),
        leadingFaults(),
        !faults.length && empty("The search found no fault."),
        problemsSection(),
      ],
    };
  }
  const families = distinct(allTargets.map((target) => target.family));
  return {
    title: `How well ${families.length === 1 ? `${families[0]} follows` : "array libraries follow"} the standard`,
    lead: [
      `${plural(functions.size, "function")} on ${plural(targets.length, "target")}, checked against the `,
      standard,
      ". ",
      sources(),
    ],
    body: [
      targetsTable(allTargets),
      quiet(
        el("b", {}, "Score"),
        ` is ${FIGURE_MEANINGS.must}, each function weighing the same. A `,
        el("b", {}, "fault"),
        " is one root cause, and it is ",
        el("b", {}, "silent"),
        " if it gives a wrong answer with no exception. ",
        targets.some((target) => target.mode !== "eager") &&
          "A compiled mode skips what makes no graph, so compare it with eager mode by its faults.",
      ),
      leadingFaults(),
      card.origins.length > 0 &&
        section(
          "The bug reports that xcompat began with",
          el("ul", { class: "rows" }, card.origins.map(originRow)),
        ),
      problemsSection(),
    ],
  };
}
