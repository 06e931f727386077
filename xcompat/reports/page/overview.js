// The parts that no filter changes: scores, causes, findings and citations.
function drawComparison() {
  const heads = [["Target", ""], ["Library", "wide"], ["must", "figure"], ["", "wide"], ["should", "figure"], ["extra", "figure"], ["must failures", "figure wide"]];
  const rows = card.targets.map((target) => {
    const name = el("th", { scope: "row" }, target.name, target.partial && el("small", {}, ` partial: ${target.partial}`));
    if (target.unavailable) return el("tr", {}, name, el("td", { colspan: 6, class: "quiet" }, `did not run: ${target.unavailable}`));
    const must = target.must || { percent: 0, passed: 0, failed: 0 };
    const bar = el("span");
    bar.style.width = `${Number(must.percent)}%`;
    const [score, ...others] = target.figures;
    return el("tr", {}, name,
      el("td", { class: "wide" }, target.library),
      el("td", { class: "figure score" }, score),
      el("td", { class: "track wide", "aria-hidden": "true" }, el("div", {}, bar)),
      others.map((figure) => el("td", { class: "figure" }, figure)),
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
