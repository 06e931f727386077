// The dialog: a list of results, or one result with its reproducer.
function statusTag(letter) {
  return tag(`${letter === "p" ? "✓" : fails(letter) ? "✗" : "–"} ${STATUS[letter]}`, letter === "p" ? "good" : fails(letter) ? "bad" : "");
}

function resultList(target, own) {
  const rank = (check) => { const letter = target.letters[check.row]; return fails(letter) ? 0 : letter === "s" ? 1 : 2; };
  const line = (check) => [
    statusTag(target.letters[check.row]), tag(check.level),
    link({ result: resultId(target, check) }, [check.name, check.dtypes, check.topic].join(" ")),
    target.details[check.row] && el("small", {}, ` ${text(target.details[check.row][0])}`),
  ];
  return pagedList(own.filter((c) => target.letters[c.row] !== ".").sort((a, b) => rank(a) - rank(b)), line, 50);
}

function resultView(target, check) {
  const id = resultId(target, check);
  const letter = target.letters[check.row];
  const [reason, expected, got, workaround, inputs, ...pieces] = target.details[check.row] || [];
  const accuracy = target.accuracy[check.row];
  const others = targets.filter((t) => t !== target && t.letters[check.row] !== ".");
  const facts = [
    ["Status", [statusTag(letter), tag(check.level)]],
    ["Library", target.tested],
    ["Newer standard", target.newerStandard.includes(check.row) && `It would not fail under ${target.claims}, which the library claims.`],
    ["Reason", reason !== got && text(reason)],
    ["Input", text(inputs) && el("pre", {}, text(inputs))],
    ["Expected", text(expected)],
    ["Got", text(got)],
    ["Workaround", text(workaround)],
    ["Standard", check.page && el("a", { href: check.page }, check.page.split("/").pop().replace(".html", ""))],
    ["Accuracy", accuracy && `largest error ${figure(accuracy[0])} ULP, mean ${figure(accuracy[1])}, over ${count(accuracy[3], "value")} (${accuracy[4] === "e" ? "exhaustive" : "sampled"})`],
    ["Worst input", accuracy && text(accuracy[2])],
    ["Elsewhere", others.length && others.map((t) => el("div", {}, statusTag(t.letters[check.row]), link({ result: resultId(t, check) }, t.name)))],
  ];
  const list = el("dl", {}, facts.filter(([, value]) => value).flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));
  if (!pieces.length) return [list];
  const comment = [id, `${target.library}: ${text(reason)}`].map((line) => `# ${line.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, " ")}`);
  const script = el("pre", { id: "reproducer", tabindex: 0 }, [[card.preamble, ...comment].join("\n"), ...pieces.map(text)].join("\n\n") + "\n");
  return [list, el("h3", {}, "Reproducer"), copyButton("Copy", script), script,
    el("p", { class: "quiet" }, "For a whole bug report: ", el("code", {}, `xcompat repro scorecard.json ${id} --issue`))];
}

function detailOf(now) {
  if (now.result) {
    const found = findResult(now.result);
    return [now.result, found ? resultView(found.target, found.check) : ["This scorecard has no such result."]];
  }
  const target = targets.find((t) => t.name === now.on);
  const cause = target && target.causes[now.cause - 1];
  if (cause) return [`${target.name}: ${cause[1]}`, [resultList(target, cause[2].map((row) => checks[row]))]];
  if (!target || !byFunction.has(now.list)) return null;
  const inDtype = (c) => !now.in || (now.in === "mixed" ? c.dtypes.includes("+") : (c.dtypes || "any") === now.in);
  const own = byFunction.get(now.list).filter(filterOf(now)).filter(inDtype);
  return [`${now.list} ${now.in || ""} on ${target.name}`, [resultList(target, own)]];
}

function drawDetail(now) {
  const detail = detailOf(now);
  if (!detail) return $("detail").close();
  $("detail-title").textContent = detail[0];
  $("detail-body").replaceChildren(...detail[1]);
  if (!$("detail").open) $("detail").showModal();
  $("detail").querySelector("button").focus();
}
