// The measured errors of each function, for one dtype.
const measuredChecks = once(() => checksAt(distinct(results().accuracy.flatMap(Object.keys))));

function ulp(error) {
  if (error >= 1e7) return error.toExponential(2).replace("+", "");
  return error >= 100
    ? number(Math.round(error))
    : String(Number(error.toPrecision(error < 1 ? 2 : 3)));
}

const accuracyWords = ({ max, mean, count, exhaustive }) =>
  `largest error ${ulp(max)} ULP, mean ${ulp(mean)}, over ${plural(count, "value")}` +
  (exhaustive ? ", with a sweep of every input" : ", sampled");

function combinedAccuracy(parts) {
  const count = sum(parts, (one) => one.count);
  return {
    count,
    max: Math.max(...parts.map((one) => one.max)),
    mean: count && sum(parts, (one) => one.mean * one.count) / count,
    exhaustive: parts.some((one) => one.exhaustive),
  };
}

// The colour is the verdict, not the size of the error: a long sum may lawfully be far off.
function accuracyCell(target, checks) {
  const failing = checks.filter((check) => isFailure(letterOf(target, check)));
  const measured = checks.filter((check) => accuracyOf(target, check));
  if (!failing.length && !measured.length) return null;
  const largest = (check) => accuracyOf(target, check)?.max ?? -1;
  const [opened] = [...(failing.length ? failing : measured)].sort(
    (a, b) => largest(b) - largest(a),
  );
  const status = failing.length ? STATUS[letterOf(target, opened)] : "within budget";
  const all =
    measured.length > 0 && combinedAccuracy(measured.map((check) => accuracyOf(target, check)));
  return cell({
    tone: failing.length ? "no" : "yes",
    words: all ? ulp(all.max) + (all.exhaustive ? "*" : "") : status,
    below: all && (failing.length ? status : ulp(all.mean)),
    label: present([`${opened.name} on ${target.name}: ${status}`, all && accuracyWords(all)]).join(
      "; ",
    ),
    subject: { result: resultId(target, opened) },
  });
}

function accuracyView(now) {
  const dtypes = dtypesOf(measuredChecks());
  const usual = dtypes.includes("float32") ? "float32" : dtypes[0];
  const controls = [
    textFilter("Function"),
    select(
      "dtype",
      "Dtype",
      dtypes.map((dtype) => [dtype, dtypeWords(dtype)]),
      now.dtype ?? usual,
    ),
    choice("status", "Verdict", [["failure", "fails somewhere"]]),
    columnChoice(),
  ];
  const body = filtered(controls, ({ dtype = usual, name, status }) => {
    const [columns, wanted] = [shownTargets(), functionsMatching(name)];
    const checks = groupBy(
      measuredChecks().filter((check) => check.dtype === dtype && wanted.has(check.name)),
      (check) => check.name,
    );
    const fails = (fn) => columns.some((target) => tally(target, checks.get(fn))?.failed);
    const names = [...checks.keys()].filter((fn) => !status || fails(fn)).sort();
    if (!names.length) return nothingPasses("accuracy");
    const table = functionTable(
      "Accuracy by target",
      names,
      columns,
      (fn, target) => accuracyCell(target, checks.get(fn)),
      "figures",
    );
    return [
      el(
        "ul",
        { class: "legend", "aria-label": "Legend" },
        legendItem("yes", "Within budget", "the largest error, and the mean below it"),
        legendItem("no", "Fails", "the largest error, and the status below it"),
        el("li", {}, el("b", {}, "*"), " includes a sweep of every input; the rest is sampled"),
      ),
      table,
    ];
  });
  const lead = `Errors in units in the last place (ULP); for sums, linalg and fft, in eps times the
    size of the data. Both figures cover all measured values of the function in this dtype, hard
    inputs included. A failing call is not always among them, so a cell can fail with a small figure.`;
  return { title: "Accuracy", lead, body };
}
