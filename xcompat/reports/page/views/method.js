// How the results were made, and where the data is. The text of the method is in index.html.
function methodView() {
  const file = (name, words) => [el("a", { href: name }, name), words];
  const data = section(
    "Data",
    el(
      "p",
      {},
      `${present([measuredOn(allTargets), card.suite]).join(". ")}. `,
      "Each target's page has its versions, hardware and command. These files are written beside this page:",
    ),
    facts([
      file("scorecard.json", "Every result and fault, with examples"),
      file("scorecard.schema.json", "The JSON Schema of that file"),
      file("scorecard.csv", "A line for each result"),
      file("scorecard.md", "A summary in Markdown"),
    ]),
  );
  const search =
    isSearch &&
    section(
      "This search",
      el(
        "p",
        {},
        "A search generates calls and short programs at random, judges them as below, and shrinks each failure. " +
          "It keeps only what fails, so it has no score, and a function that is not listed may not have been tried.",
      ),
    );
  return {
    title: "Method and data",
    body: el(
      "div",
      { class: "prose" },
      search,
      byId(isCheck ? "method-of-a-check" : "method").content.cloneNode(true),
      data,
    ),
  };
}
