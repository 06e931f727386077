// Draws the view that the address asks for. A view gives a title and a body.
const TABS = [
  { view: "", name: "Overview", draw: overview, shown: true },
  { view: "faults", name: "Faults", draw: faultsView, shown: faults.length > 0 },
  { view: "matrix", name: "Matrix", draw: matrixView, shown: isRun },
  { view: "differences", name: "Differences", draw: differencesView, shown: card.hasFindings },
  { view: "accuracy", name: "Accuracy", draw: accuracyView, shown: card.hasAccuracy },
  { view: "history", name: "History", draw: historyView, shown: card.history.length > 0 },
  { view: "method", name: "Method", draw: methodView, shown: true },
];
const SUBJECTS = {
  result: resultView,
  results: resultsView,
  fault: faultView,
  function: functionView,
  target: targetView,
};
const searchBox = byId("search").elements.q;

function notFound(kind, name) {
  const hint = el("a", { href: addressOf({ q: name.split("/")[1] ?? name }) }, "Search for it");
  return {
    title: `No such ${kind}`,
    body: empty("This scorecard has no ", code(name), ". ", hint, "."),
  };
}

function draw() {
  const now = state();
  const tab = now.q
    ? { name: "Search", draw: searchView }
    : (TABS.find(({ view }) => view === now.view) ?? TABS[0]);
  const subject = Object.keys(SUBJECTS).find((name) => now[name]);
  const view = subject
    ? (SUBJECTS[subject](now[subject], now) ?? notFound(subject, now[subject]))
    : tab.draw(now);
  const heading = el("h1", { tabindex: -1 }, view.title);
  byId("view").replaceChildren(
    ...present([
      subject && el("a", { class: "back", href: addressOf(listState()) }, `‹ ${tab.name}`),
      el(
        "div",
        { class: "heading" },
        heading,
        copyButton("Copy link", () => location.href),
      ),
      view.lead && el("p", { class: "lead" }, view.lead),
      view.body,
    ]),
  );
  byId("tabs").replaceChildren(
    ...TABS.filter(({ shown }) => shown).map((own) =>
      el("a", { href: viewAddress(own.view), "aria-current": own === tab && "page" }, own.name),
    ),
  );
  fitTables();
  document.title = `${heading.textContent} · xcompat`;
  return heading;
}

// Each step of the browser's history remembers its scroll position and the link that left it.
const linksInView = () => [...byId("view").querySelectorAll("a")];
const scrollingTable = () => byId("view").querySelector(".scrolls");

function rememberPlace(link = document.activeElement) {
  const inner = scrollingTable();
  const place = {
    y: scrollY,
    link: linksInView().indexOf(link),
    inner: [inner?.scrollLeft, inner?.scrollTop],
  };
  history.replaceState(place, "");
}

function arrive(event) {
  const place = history.state;
  searchBox.value = state().q ?? "";
  const heading = draw();
  scrollTo(0, place?.y ?? 0);
  if (place) scrollingTable()?.scrollTo(...place.inner);
  if (event) (linksInView()[place?.link] ?? heading).focus({ preventScroll: true });
}

searchBox.oninput = () => {
  const address = addressOf({ q: searchBox.value });
  const searching = state().q && !Object.keys(SUBJECTS).some((name) => state()[name]);
  if (searching) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  draw();
};
byId("search").onsubmit = (event) => {
  event.preventDefault();
  if (state().q) byId("view").querySelector("section a")?.click();
};
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input[type=text], input[type=search]")) return;
  event.preventDefault();
  searchBox.focus();
  searchBox.select();
});
addEventListener(
  "click",
  ({ target }) => target.closest("a") && rememberPlace(target.closest("a")),
);
addEventListener("scrollend", () => rememberPlace());
addEventListener("resize", fitTables);
addEventListener("hashchange", arrive);

if (isCheck) searchBox.placeholder = "Search for a function, a dtype, a target or a fault";
history.scrollRestoration = "manual";
byId("suite").textContent = present([measuredOn(allTargets), card.suite]).join(". ");
arrive();
