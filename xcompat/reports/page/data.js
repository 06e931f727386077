// The scorecard, unpacked from what summary.py, results.py and details.py write.
const part = (id) => JSON.parse(byId(id).textContent);
const card = part("summary");
// Only a run has scores. A search has faults alone, and a check is of a user's own functions.
const [isRun, isSearch, isCheck] = ["run", "search", "check"].map((kind) => card.kind === kind);

const faults = card.faults.map((fault, index) => ({ ...fault, index }));
// Several modes and devices of a library often have the same fault. Those make a group.
for (const members of card.rankings.groups) {
  const group = members.map((index) => faults[index]);
  group.forEach((fault) => (fault.group = group));
}

const listedTargets = card.targets.map((target, index) => {
  const [, device, mode] = target.name.split(":");
  return {
    ...target,
    index,
    device,
    mode,
    faults: faults.filter((fault) => fault.target === target.name),
  };
});
// The targets of one library stand together, and its plain import comes last.
const allTargets = [...groupBy(listedTargets, (target) => target.family).values()].flatMap((own) =>
  own.sort((a, b) => a.native - b.native),
);
const targets = allTargets.filter((target) => !target.unavailable);
const targetNamed = (name) => allTargets.find((target) => target.name === name);
const functions = new Map(card.functions.map((fn) => [fn.name, fn]));

// A result's status is one letter. "." means that the target has no such result.
const STATUS = {
  p: "pass",
  w: "wrong",
  i: "inaccurate",
  c: "crash",
  t: "timeout",
  e: "error",
  m: "missing",
  u: "skipped", // The library lacks an optional feature,
  a: "skipped", // or a whole dtype or extension that is optional.
  j: "skipped", // Something else is broken, so that it could not be judged.
  s: "skipped", // It does not apply.
};
const FAILURES = ["wrong", "inaccurate", "crash", "timeout", "error", "missing"];
const LEVELS = ["must", "should", "extra"];
const isFailure = (letter) => "wictem".includes(letter);
const isSilent = (letter) => "wi".includes(letter);

// A check is a row of the results: one function, in given dtypes, for one class of input.
const results = once(() => {
  const packed = part("results");
  const checks = packed.checks.map(([key, name, dtypeList, level], row) => {
    const dtypes = packed.words[dtypeList];
    const dtype = dtypes.length > 1 ? "mixed" : (dtypes[0] ?? "any");
    return { row, key, name: packed.words[name], dtypes, dtype, level: packed.words[level] };
  });
  return { ...packed, checks, byFunction: groupBy(checks, (check) => check.name) };
});

const checksOf = (name) => results().byFunction.get(name) ?? [];
const checksAt = (rows) => rows.map((row) => results().checks[row]);
const letterOf = (target, check) => results().letters[target.index][check.row];
const resultId = (target, check) => `${target.name}/${check.key}`;
const checksOfFault = (fault) => checksAt(results().faultRows[fault.index]);

function faultsIn(target, checks) {
  const rows = new Set(checks.map((check) => check.row));
  return target.faults.filter((fault) =>
    results().faultRows[fault.index].some((row) => rows.has(row)),
  );
}

function accuracyOf(target, check) {
  const figures = results().accuracy[target.index][check.row];
  if (!figures) return null;
  const [max, mean, count, exhaustive, worstInput] = figures;
  return { max, mean, count, exhaustive, worstInput };
}

const DTYPE_WORDS = new Map([
  ["mixed", "mixed dtypes"],
  ["any", "no dtype"],
]);
const dtypeWords = (dtype) => DTYPE_WORDS.get(dtype) ?? dtype;
function dtypesOf(checks) {
  const found = new Set(checks.map((check) => check.dtype));
  return distinct([...card.dtypes, ...DTYPE_WORDS.keys(), ...found]).filter((dtype) =>
    found.has(dtype),
  );
}

// An entry is a list of texts: an account of a result, or the pieces of a reproducer.
const ACCOUNT_FIELDS = [
  "reason",
  "rule",
  "link",
  "call",
  "expected",
  "got",
  "workaround",
  "others",
];
const SCRIPT_FIELDS = ["guard", "prelude", "inputs", "action"];
const details = once(() => part("details"));

function entry(index, fields) {
  const texts = details().entries[index] ?? [];
  return Object.fromEntries(texts.map((text, i) => [fields[i], details().texts[text]]));
}

const detailAt = ([account, script] = []) => ({
  ...entry(account, ACCOUNT_FIELDS),
  ...entry(script, SCRIPT_FIELDS),
});
const faultDetail = (fault) => detailAt(details().faults[fault.index]);
const resultDetail = (target, check) => ({
  ...entry(details().checks[check.row], ACCOUNT_FIELDS),
  ...detailAt(details().results[target.index][check.row]),
});
