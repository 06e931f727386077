// Finds functions, dtypes and targets by the names that people know them under.

// What NumPy, SciPy and PyTorch call the standard's functions.
const OTHER_NAMES = new Map(
  Object.entries({
    absolute: "abs",
    amax: "max",
    amin: "min",
    arccos: "acos",
    arccosh: "acosh",
    arcsin: "asin",
    arcsinh: "asinh",
    arctan: "atan",
    arctan2: "atan2",
    arctanh: "atanh",
    around: "round",
    array: "asarray",
    bitwise_not: "bitwise_invert",
    broadcast_tensors: "broadcast_arrays",
    cat: "concat",
    clamp: "clip",
    concatenate: "concat",
    conjugate: "conj",
    cumprod: "cumulative_prod",
    cumsum: "cumulative_sum",
    div: "divide",
    dot: "matmul",
    eq: "equal",
    fabs: "abs",
    gather: "take_along_axis",
    ge: "greater_equal",
    gt: "greater",
    in1d: "isin",
    index_select: "take",
    indexing: "__getitem__",
    le: "less_equal",
    left_shift: "bitwise_left_shift",
    lt: "less",
    mm: "matmul",
    mod: "remainder",
    movedim: "moveaxis",
    mul: "multiply",
    ne: "not_equal",
    neg: "negative",
    permute: "permute_dims",
    power: "pow",
    repeat_interleave: "repeat",
    right_shift: "bitwise_right_shift",
    rint: "round",
    solve_triangular: "triangular_solve",
    sub: "subtract",
    take_along_dim: "take_along_axis",
    tensor: "asarray",
    transpose: "permute_dims",
    true_divide: "divide",
    unbind: "unstack",
    unsqueeze: "expand_dims",
  }),
);
const OTHER_LIBRARY_NAMES = new Map(
  Object.entries({
    pytorch: "torch",
    np: "numpy",
    jnp: "jax",
    cp: "cupy",
    gpu: "cuda",
    "array-api-strict": "strict",
    array_api_strict: "strict",
  }),
);
const functionOfMethod = new Map(
  Object.entries(card.operators).map(([name, method]) => [method, name]),
);
const lastPart = (name) => name.slice(name.lastIndexOf(".") + 1).toLowerCase();

// The methods that `//`, `x+=y` or `x[0]` stand for.
function methodsWritten(word) {
  if (/\[.*\]/.test(word))
    return /\]=/.test(word) ? ["__setitem__"] : ["__getitem__", "__setitem__"];
  const symbol = word.match(/^(?:[a-z]\d?)?([^\w\s]+)(?:[a-z]\d?|[\d.]+)?$/)?.[1];
  const written = Object.entries(card.symbols);
  const exact = written.filter(([, own]) => own === symbol);
  return (exact.length ? exact : written.filter(([, own]) => `${own}=` === symbol)).map(
    ([method]) => method,
  );
}

// `exact` are the functions that a word names, and `similar` those whose names contain it.
function functionsCalled(word) {
  const name = word.toLowerCase().replace(/\(.*/, "");
  const bare = lastPart(name);
  const methods = /^[\w.]+$/.test(name) ? [] : methodsWritten(word);
  const spellings = [
    ...methods,
    ...methods.map((method) => functionOfMethod.get(method)),
    bare,
    OTHER_NAMES.get(bare),
    `__${bare}__`,
    bare.replace(/^__[ir](?=\w+__$)/, "__"),
  ];
  const all = [...functions.keys()];
  // np.linalg.trace means linalg.trace before trace, and np.trace the reverse.
  const fit = (fn) => (`.${name}`.endsWith(`.${fn.toLowerCase()}`) ? fn.length : 0);
  const exact = distinct(spellings.flatMap((one) => all.filter((fn) => lastPart(fn) === one)));
  const isLike = (fn) =>
    bare.length > 2 ? fn.toLowerCase().includes(bare) : lastPart(fn).startsWith(bare);
  const similar = bare ? all.filter((fn) => isLike(fn) && !exact.includes(fn)) : [];
  return { exact: exact.sort((a, b) => fit(b) - fit(a)), similar };
}

// The functions that a filter's text leaves: those that any of its words finds.
function functionsMatching(text = "") {
  const words = wordsOf(text.replaceAll(",", " "));
  if (!words.length) return new Set(functions.keys());
  return new Set(
    words.map(functionsCalled).flatMap(({ exact, similar }) => [...exact, ...similar]),
  );
}

// Splits a query, but keeps a call such as `take(x, i)` or an expression such as `x // y` whole.
function wordsOf(text) {
  const joined = text
    .replace(/\(.*?(\)|$)/g, "()")
    .replace(/(?<=^|\s)(\w\d?|\w\[.*\])\s*([-+*/%@&|^<>=!]+)\s*(?=\w)/g, "$1$2");
  return joined.split(/\s+/).filter(Boolean);
}

function dtypeCalled(word) {
  const name = lastPart(word);
  return card.dtypes.find((dtype) => dtype === name || dtype === card.dtypeForms[name]);
}

function targetsCalled(word) {
  const parts = word
    .toLowerCase()
    .split(":")
    .filter(Boolean)
    .map((one) => OTHER_LIBRARY_NAMES.get(one) ?? one);
  return allTargets.filter((target) => {
    const own = [...target.name.split(":"), target.family, target.native ? "native" : ""].map(
      (one) => one.toLowerCase(),
    );
    return parts.length && parts.every((one) => own.includes(one));
  });
}

function editDistance(a, b) {
  let previous = [...Array(b.length + 1).keys()];
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      row.push(Math.min(row[j] + 1, previous[j + 1] + 1, previous[j] + (a[i] === b[j] ? 0 : 1)));
    }
    previous = row;
  }
  return previous[b.length];
}

// The names that a word may be a misspelling of.
function namesLike(word) {
  const bare = lastPart(word.replace(/\(.*/, ""));
  const names = distinct([
    ...functions.keys(),
    ...card.dtypes,
    ...allTargets.flatMap((t) => [t.family, t.mode]),
  ]);
  const sorted = (text) => [...text].sort().join("");
  // Two letters that have changed places are one slip.
  const slips = (name) => editDistance(bare, name) - (sorted(bare) === sorted(name) ? 1 : 0);
  const distances = names.map((name) => slips(lastPart(name)));
  const least = Math.min(2, Math.floor(bare.length / 3), ...distances);
  return names.filter((_, i) => distances[i] <= least).slice(0, 4);
}
