// The whole state of the page is in the address, so that every view has a link.
// `view` or `q` picks a list, the FILTERS narrow it, and a subject such as `fault` opens on top.
const FILTERS = [
  "name",
  "section",
  "dtype",
  "level",
  "status",
  "answer",
  "fails",
  "passes",
  "columns",
  "between",
  "library",
  "of",
  "owner",
];

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// URLSearchParams would read the "+" of an id such as int8+int16 as a space.
const stateOf = (hash) =>
  Object.fromEntries(
    hash
      .slice(1)
      .split("&")
      .filter(Boolean)
      .map((pair) => {
        const [name, ...value] = pair.split("=");
        return [name, decoded(value.join("="))];
      }),
  );

let parsed = { hash: "", state: {} };
function state() {
  if (parsed.hash !== location.hash)
    parsed = { hash: location.hash, state: stateOf(location.hash) };
  return parsed.state;
}

function addressOf(wanted) {
  const encoded = (value) =>
    encodeURIComponent(value).replace(/%(2F|3A|2B|2C)/g, decodeURIComponent);
  const pairs = Object.entries(wanted).filter(([, value]) => value);
  return `#${pairs.map(([name, value]) => `${name}=${encoded(value)}`).join("&")}`;
}

// The list that is open or lies under the subject, with its filters.
const listState = () =>
  Object.fromEntries(
    Object.entries(state()).filter(([name]) => ["view", "q", ...FILTERS].includes(name)),
  );

const subjectAddress = (subject) => addressOf({ ...listState(), ...subject });
const subjectLink = (subject, ...children) => el("a", { href: subjectAddress(subject) }, children);
const viewAddress = (view, filters) => addressOf({ view, columns: state().columns, ...filters });
const viewLink = (view, filters, ...children) =>
  el("a", { href: viewAddress(view, filters) }, children);

// Changes the address without adding a step for the Back button.
const amendAddress = (changes) =>
  history.replaceState(history.state, "", addressOf({ ...state(), ...changes }));
