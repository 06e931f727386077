// Builds elements. Strings only ever become text nodes, never markup.
const $ = (id) => document.getElementById(id);

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes || {})) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

// The whole state of the page is in the address, so every view has a link.
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const DETAIL_KEYS = ["result", "list", "on", "in", "cause", "go"];

function address(changes) {
  const kept = Object.entries({ ...state(), ...Object.fromEntries(DETAIL_KEYS.map((k) => [k, ""])), ...changes });
  const query = new URLSearchParams(kept.filter(([, value]) => value)).toString();
  return "#" + query.replaceAll("%2F", "/").replaceAll("%3A", ":");
}

const link = (changes, ...children) => el("a", { href: address(changes) }, ...children);
const tag = (words, tone = "") => el("span", { class: `tag ${tone}` }, words);
const figure = (n) => (n >= 1e4 ? n.toExponential(0) : String(Number(n.toPrecision(3))));
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

function fold(summary, fill, open = false) {
  const node = el("details", {}, el("summary", {}, summary));
  const show = () => node.children.length === 1 && node.append(...[fill()].flat());
  node.ontoggle = show;
  if (open) {
    node.open = true;
    show();
  }
  return node;
}

function pagedList(items, render, step) {
  const list = el("ul");
  const more = el("button", { type: "button" });
  more.onclick = () => {
    const shown = list.children.length;
    const size = shown ? 200 : step;
    list.append(...items.slice(shown, shown + size).map((item) => el("li", {}, render(item))));
    more.textContent = `Show more (${items.length - list.children.length} left)`;
    more.hidden = list.children.length === items.length;
  };
  more.onclick();
  return el("div", {}, list, more);
}

function copyButton(label, source) {
  const button = el("button", { type: "button" }, label);
  button.onclick = async () => {
    getSelection().selectAllChildren(source);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected: press Ctrl+C";
    }
  };
  return button;
}

function targetTable(corner, rows) {
  const heads = targets.map((target) => {
    const [library, ...rest] = target.name.split(":");
    return el("th", { scope: "col" }, library, el("small", {}, rest.join(" ")));
  });
  return el("table", {}, el("thead", {}, el("tr", {}, el("th", { scope: "col" }, corner), heads)), el("tbody", {}, rows));
}

function setOptions(select, values, none) {
  const blank = none ? [el("option", { value: "" }, none)] : [];
  select.append(...blank, ...values.map((value) => el("option", { value }, value)));
}
