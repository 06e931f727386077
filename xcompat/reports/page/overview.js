// The parts that no filter changes: scores, causes, findings and citations.
const FIGURES = ["must", "supported", "linalg", "fft", "should", "extra"];

function drawComparison() {
  const heads = [
    ["Target", ""], ["Claims", "wide"], ["must", "figure"], ["", "wide"],
    ...[...FIGURES.slice(1), "must failures"].map((words) => [words, "figure wide"]),
  ];
  const rows = card.targets.map((target) => {
    const remarks = [target.tested, ...target.notes].map((words) => el("small", {}, words));
    // A narrow screen has no room for the other figures as columns.
    const inline = FIGURES.slice(1).map((words, i) => `${words} ${target.figures[i + 1]}`).join(", ");
    const name = el("th", { scope: "row" }, target.name, remarks,
      !target.unavailable && el("small", { class: "narrow" }, `claims ${target.claims}; ${inline}`));
    if (target.unavailable) return el("tr", {}, name, el("td", { colspan: heads.length - 1 }));
    const must = target.must || { percent: 0, passed: 0, failed: 0 };
    const bar = el("span");
    bar.style.width = `${Number(must.percent)}%`;
    const [score, ...others] = target.figures;
    return el("tr", {}, name,
      el("td", { class: "wide" }, target.claims),
      el("td", { class: "figure score" }, score),
      el("td", { class: "track wide", "aria-hidden": "true" }, el("div", {}, bar)),
      others.map((figure) => el("td", { class: "figure wide" }, figure)),
      el("td", { class: "figure wide" }, `${must.failed.toLocaleString("en")} of ${(must.failed + must.passed).toLocaleString("en")}`));
  });
  const head = el("tr", {}, heads.map(([words, kind]) => el("th", { scope: "col", class: kind }, words)));
  $("comparison").append(el("table", {}, el("thead", {}, head), el("tbody", {}, rows)),
    ...card.problems.map((problem) => el("p", {}, tag("not a library's fault", "fair"), problem)));
}

function drawCauses() {
  const worst = Math.max(...targets.map((target) => target.causes.length));
  const first = targets.find((target) => target.causes.length === worst);
  for (const target of targets) {
    const line = ([i, [level, headline, rows]]) => [
      tag(level), link({ on: target.name, cause: String(i + 1) }, headline), el("small", {}, ` ${count(rows.length, "result")}`),
    ];
    const summary = [el("code", {}, target.name), el("small", {}, ` ${count(target.causes.length, "cause")}`)];
    $("cause-lists").append(fold(summary, () => pagedList([...target.causes.entries()], line, 8), target === first));
  }
}

function drawFindings() {
  const titles = {
    "mode-mismatch": "Differences between modes",
    "device-mismatch": "Differences between devices",
    "dtype-gap": "Dtypes that fail where their siblings work",
  };
  const line = ([, summary, names, [id], fix]) => [
    tag(names.length > 1 ? names[0].split(":")[0] : names.join()),
    id ? link({ result: id }, summary) : summary,
    fix != null && el("small", {}, fix ? " Computing in float32 fixes it." : " Computing in float32 does not fix it."),
  ];
  for (const [kind, own] of groupBy(card.findings, (finding) => finding[0])) {
    const summary = [titles[kind], el("small", {}, ` ${count(own.length, "finding")}`)];
    $("finding-lists").append(fold(summary, () => pagedList(own, line, 8), true));
  }
  if (!card.findings.length) $("finding-lists").append("None.");
}

function drawCitations() {
  for (const target of targets) {
    const paragraph = el("p", {}, target.citation);
    $("citations").append(fold(el("code", {}, target.name), () => [paragraph, copyButton("Copy", paragraph)], targets.length === 1));
  }
}
