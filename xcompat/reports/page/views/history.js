// The versions of each target: a chart of score and faults, and which version changed what.
const CHART = { width: 440, height: 220, left: 44, right: 12, top: 24, bottom: 30 };

// `marks` draws the data, given the functions that place a version and a value.
function chart(title, versions, [low, high], unit, marks) {
  const { width, height, left, right, top, bottom } = CHART;
  const step = (width - left - right) / versions.length;
  const x = (i) => left + step * (i + 0.5);
  const y = (value) => height - bottom - ((value - low) / (high - low)) * (height - top - bottom);
  const ticks = [low, (low + high) / 2, high].map((value) => [
    svg("line", { x1: left, x2: width - right, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 6, y: y(value) + 4, class: "tick" }, `${value}${unit}`),
  ]);
  const every = Math.ceil(versions.length / 6);
  const labels = versions.map(
    ({ label }, i) =>
      (versions.length - 1 - i) % every === 0 &&
      svg("text", { x: x(i), y: height - 8 }, label.replace(" with array-api-compat ", " / ")),
  );
  return el(
    "figure",
    {},
    el("figcaption", {}, title),
    svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title} by version` },
      ticks,
      labels,
      marks(x, y, step),
    ),
  );
}

function scoreChart(versions) {
  const scored = [...versions.entries()].filter(([, version]) => version.percent != null);
  if (!scored.length) return null;
  const lowest = Math.min(...scored.map(([, version]) => version.percent));
  const range = [Math.max(0, Math.floor((lowest - 1) / 10) * 10), 100];
  return chart("Score", versions, range, "%", (x, y) => [
    svg("polyline", {
      points: scored.map(([i, { percent }]) => `${x(i)},${y(percent)}`).join(" "),
    }),
    scored.map(([i, { percent, figure, partial }]) => [
      svg("circle", { cx: x(i), cy: y(percent), r: 4.5 }),
      svg(
        "text",
        { x: x(i), y: y(percent) - 10, class: "value" },
        partial ? `${figure} (partial)` : figure,
      ),
    ]),
  ]);
}

function faultChart(versions) {
  const most = Math.max(1, ...versions.map((version) => version.faults));
  const range = [0, Math.ceil(most / 10) * 10];
  return chart("Faults (silent ones at the bottom)", versions, range, "", (x, y, step) =>
    versions.map((version, i) => {
      const width = Math.min(56, step * 0.6);
      const bar = (count, kind) =>
        svg("rect", {
          x: x(i) - width / 2,
          width,
          y: y(count),
          height: y(0) - y(count),
          class: kind,
        });
      const words =
        versions.length > 4 ? version.faults : `${version.faults} (${version.silent} silent)`;
      return [
        bar(version.faults, "all"),
        bar(version.silent, "wrong"),
        svg("text", { x: x(i), y: y(version.faults) - 6, class: "value" }, words),
      ];
    }),
  );
}

// A fault that the newest version lacks has no page, so its row says all that is known.
function changeRow(life) {
  return el(
    "li",
    { class: "fault" },
    life.fixed ? badge(`${SYMBOLS.yes} fixed`, "yes") : statusBadge(life.status),
    el(
      "div",
      {},
      life.present
        ? el("a", { class: "title", href: subjectAddress({ fault: life.id }) }, life.title)
        : el("span", { class: "title" }, life.title),
      life.where && el("p", { class: "example" }, `In ${life.where.join(", ")}`),
      triggerLine(life),
      life.reason && el("p", { class: "example" }, life.reason),
      el(
        "p",
        { class: "about" },
        separated(
          [
            life.level,
            `owner: ${life.owner}`,
            `${life.status} in ${life.versions.join(", ")}`,
            code(life.id),
          ],
          " · ",
        ),
      ),
    ),
  );
}

function changes({ target, versions, lives }) {
  const list = (title, name, some) =>
    some.length > 0 && [
      el("h3", {}, `${title} (${some.length})`),
      pagedList(`${name}-${target}`, some, 10, changeRow),
    ];
  // The fault's own example may be of a function in which nothing has changed.
  const partly = (label, event) =>
    lives.flatMap((life) =>
      life.parts
        .filter((part) => part.version === label && part.event === event)
        .map(({ where }) => ({ ...life, where, reason: "" })),
    );
  const lists = present(
    versions
      .map(({ label }, i) => [
        list(
          `Brought by ${label}`,
          `brought-${i}`,
          lives.filter((life) => life.brought === label),
        ),
        list(
          `Fixed in ${label}`,
          `fixed-${i}`,
          lives.filter((life) => life.fixed === label),
        ),
        list(`Spread by ${label}`, `spread-${i}`, partly(label, "new")),
        list(`Fixed in part by ${label}`, `partly-${i}`, partly(label, "fixed")),
      ])
      .reverse(),
  );
  const unknown = lives.filter((life) => !life.present && !life.fixed);
  return [
    lists.length ? lists : quiet("No version is known to have brought or fixed a fault."),
    list("No longer seen, but not known to be fixed", "unknown", unknown),
  ];
}

function faultVersions(fault) {
  const life = card.history
    .flatMap(({ lives }) => lives)
    .find((one) => one.present && one.id === fault.id);
  if (!life) return null;
  const words = life.brought ? `Brought by ${life.brought}` : `Seen in ${life.versions.join(", ")}`;
  return [`${words}. `, viewLink("history", { of: fault.target }, "History")];
}

function historyView() {
  const controls = [
    card.history.length > 1 &&
      choice(
        "of",
        "Target",
        card.history.map(({ target }) => target),
      ),
  ];
  const body = filtered(controls, ({ of }) => {
    const shown = card.history.filter(({ target }) => !of || target === of);
    if (!shown.length)
      return empty("This scorecard has no earlier version of ", of ? code(of) : "any target", ".");
    return shown.map((line) =>
      section(
        targetLink(line.target),
        el("div", { class: "charts" }, scoreChart(line.versions), faultChart(line.versions)),
        changes(line),
      ),
    );
  });
  return {
    title: "History",
    lead: "The versions of each target that were measured, and which of them brought or fixed each fault.",
    body,
  };
}
