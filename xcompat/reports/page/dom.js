"use strict";
// Builds elements and words. Strings only ever become text nodes, never markup.
const byId = (id) => document.getElementById(id);

// Children may be nested lists. Those that are null, false or "" are left out.
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

const el = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const classes = (...names) => names.filter(Boolean).join(" ");
const code = (text) => el("code", {}, text);
const quiet = (...children) => el("p", { class: "quiet" }, children);
const separated = (items, separator) =>
  items.filter((item) => present([item]).length).map((item, i) => [i > 0 && separator, item]);

const numberFormat = new Intl.NumberFormat("en");
const number = (n) => numberFormat.format(n);
const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const distinct = (items) => [...new Set(items)];
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function once(make) {
  let value;
  return () => (value ??= make());
}
