// Small parts that several views use.
const SYMBOLS = { yes: "✓", partly: "◐", no: "✕", absent: "∅", none: "–" };

const badge = (words, tone = "") => el("span", { class: `badge ${tone}` }, words);
const section = (title, ...children) => el("section", {}, el("h2", {}, title), children);
const empty = (...children) => el("p", { class: "empty" }, children);
const targetLink = (name) => subjectLink({ target: name }, code(name));
const functionLink = (name) => subjectLink({ function: name }, code(name));

function statusBadge(status) {
  if (status === "pass") return badge(`${SYMBOLS.yes} pass`, "yes");
  if (status === "skipped") return badge(`${SYMBOLS.none} skipped`, "none");
  return ["wrong", "inaccurate"].includes(status)
    ? badge(`! ${status}`, "silent")
    : badge(`${SYMBOLS.no} ${status}`, "no");
}

// A scorecard may come from anyone, so only a link into the standard is followed.
const standardLink = (url, words = "Read it in the standard") =>
  url?.startsWith("https://data-apis.org/") &&
  el("a", { href: url, rel: "noreferrer" }, `${words} ↗`);

// Takes pairs of a name and a value, and leaves out those with no value.
function facts(pairs) {
  const given = pairs.filter(([, value]) => present([value]).length);
  return el(
    "dl",
    { class: "facts" },
    given.map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]),
  );
}

function copyButton(label, textOf) {
  const button = el("button", { type: "button", "aria-live": "polite" }, label);
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(textOf());
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 1500);
    } catch {
      prompt("The browser does not let the page copy. Press Ctrl+C.", textOf());
    }
  };
  return button;
}

const codeBlock = (text, id) =>
  el(
    "div",
    { class: "code" },
    copyButton("Copy", () => text),
    el("pre", { id }, text),
  );

// Draws the first items, and more on request. The address keeps how many are shown.
function paged(name, items, first, container, draw) {
  const key = `show-${name}`;
  const button = el("button", { type: "button", class: "more" });
  let shown = 0;
  const extend = (count) => {
    const added = items.slice(shown, count).map(draw);
    container.append(...added);
    shown += added.length;
    button.textContent = `Show more (${number(items.length - shown)} left)`;
    button.hidden = shown === items.length;
    return added;
  };
  button.onclick = () => {
    const [next] = extend(shown + 200);
    amendAddress({ [key]: shown });
    next.querySelector("a")?.focus();
  };
  extend(Math.max(first, Number(state()[key]) || 0));
  return button;
}

function pagedList(name, items, first, draw) {
  const list = el("ul", { class: "rows", "data-list": name });
  return [list, paged(name, items, first, list, draw)];
}

// An option is a value, or a pair of a value and its words.
function select(name, label, options, chosen = state()[name] ?? "") {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  // A link may ask for what this scorecard lacks. The control still has to show the filter.
  if (!pairs.some(([value]) => value === chosen)) pairs.push([chosen, chosen]);
  const nodes = pairs.map(([value, words]) =>
    el("option", { value, selected: value === chosen }, words),
  );
  return el("label", {}, el("span", {}, label), el("select", { name, "aria-label": label }, nodes));
}

const choice = (name, label, options) => select(name, label, [["", "all"], ...options]);
const dtypeChoice = (checks) =>
  choice(
    "dtype",
    "Dtype",
    dtypesOf(checks).map((dtype) => [dtype, dtypeWords(dtype)]),
  );
const textFilter = (label) =>
  el(
    "label",
    { class: "grow" },
    el("span", {}, label),
    el("input", {
      type: "text",
      name: "name",
      value: state().name,
      autocomplete: "off",
      autocapitalize: "off",
    }),
  );

function shownTargets() {
  const names = state().columns?.split(",") ?? [];
  const chosen = targets.filter((target) => names.includes(target.name));
  return chosen.length ? chosen : targets;
}

function columnChoice() {
  if (targets.length < 2) return null;
  const shown = state().columns ? shownTargets() : [];
  const boxes = targets.map((target) =>
    el(
      "label",
      {},
      el("input", {
        type: "checkbox",
        name: "columns",
        value: target.name,
        checked: shown.includes(target),
      }),
      target.name,
    ),
  );
  return el(
    "details",
    { class: "columns", open: shown.length > 0 },
    el("summary", {}, "Choose columns"),
    el("div", {}, boxes),
  );
}

// A form of filters over a body, which is drawn again when one of them changes.
function filtered(controls, draw) {
  const form = el(
    "form",
    { class: "filters", onsubmit: (event) => event.preventDefault() },
    controls,
  );
  const body = el("div", {}, draw(state()));
  form.oninput = ({ target: { name } }) => {
    amendAddress({ [name]: new FormData(form).getAll(name).join(",") });
    body.replaceChildren(...present([draw(state())]));
    fitTables();
  };
  return [form.children.length > 0 && form, body];
}

const tallyLine = (...children) => el("p", { class: "quiet", role: "status" }, children);
const nothingPasses = (view) =>
  empty(
    "Nothing matches these filters. ",
    viewLink(view, { columns: "" }, "Clear the filters"),
    ".",
  );
