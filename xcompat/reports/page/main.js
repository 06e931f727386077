// Wires the page to its address.
const form = $("filters");
let drawnFilters = null;

function draw() {
  const now = state();
  const filters = JSON.stringify(FILTERS.map((name) => now[name]));
  if (filters !== drawnFilters) {
    drawnFilters = filters;
    for (const name of FILTERS) {
      if (name === "differs") form.elements[name].checked = Boolean(now[name]);
      else if (form.elements[name].value !== (now[name] || "")) form.elements[name].value = now[name] || "";
    }
    drawMatrix(now);
  }
  drawDetail(now);
  if (now.go && $(now.go)) {
    $(now.go).focus();
    $(now.go).scrollIntoView();
  } else if (now.function && !$("detail").open) revealFunction(now.function);
}

function replaceAddress(changes) {
  history.replaceState(null, "", address({ function: "", ...changes }));
}

const distinct = (key) => [...new Set(checks.map((check) => check[key]))];
const measuredDtypes = card.dtypes.filter((dtype) => measured.some((check) => check.dtypes === dtype));
$("suite").textContent = card.suite;
setOptions(form.elements.section, distinct("section").sort(), "all");
setOptions(form.elements.dtype, card.dtypes, "all");
setOptions(form.elements.level, ["must", "should", "extra"], "all");
setOptions(form.elements.status, ["any failure", ...Object.values(STATUS)], "all");
setOptions(form.elements.only, targets.map((target) => target.name), "off");
setOptions($("accuracy-dtype"), measuredDtypes);
if (measuredDtypes.includes("float32")) $("accuracy-dtype").value = "float32";

form.onsubmit = (event) => event.preventDefault();
form.oninput = () => {
  const chosen = new FormData(form);
  replaceAddress(Object.fromEntries(FILTERS.map((name) => [name, chosen.get(name) || ""])));
  draw();
};
$("accuracy-dtype").onchange = drawHeatMap;
$("detail").onclose = () => $("detail").open || replaceAddress({});
window.onhashchange = draw;

drawComparison();
drawCauses();
drawFindings();
drawCitations();
drawHeatMap();
draw();
