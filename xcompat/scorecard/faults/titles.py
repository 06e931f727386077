"""A fault's title, and its trigger in words."""

import re
from collections import Counter, defaultdict

from xcompat.scorecard.faults import symptoms, wording
from xcompat.scorecard.faults.matching import class_of, options
from xcompat.scorecard.faults.properties import of_number
from xcompat.scorecard.faults.traits import canonical, form, is_about_a_dtype
from xcompat.scorecard.model import NO_KERNEL, Trigger
from xcompat.standard.dtypes import STANDARD
from xcompat.standard.names import BUILTIN_OF, SYMBOL_OF, is_attribute, section_of

_NAMED = 3
_MOST_BOUNDS = 3
_SPELLED = {"__getitem__": "indexing", "__setitem__": "assignment"}
#: For a symptom, the verb in the plural and the rest.
_PREDICATES = {
    symptoms.WRONG_VALUE: ("give", "wrong values"),
    symptoms.WRONG_SPECIAL: ("get", "special cases wrong"),
    symptoms.WRONG_ZERO: ("give", "a zero of the wrong sign"),
    symptoms.INACCURATE: ("lose", "accuracy"),
    symptoms.WRONG_DTYPE: ("return", "the wrong dtype"),
    symptoms.WRONG_SHAPE: ("return", "the wrong shape"),
    "wrong device": ("return", "an array on the wrong device"),
    "wrong type of result": ("return", "the wrong type"),
    "wrong field names": ("return", "a tuple without the standard's field names"),
    "wrong answer": ("give", "a wrong answer"),
    "wrong type of exception": ("raise", "the wrong exception"),
    "does not raise": ("accept", "an invalid call"),
    symptoms.CHANGES_INPUT: ("change", "an input"),
    "changes global state": ("change", "global state"),
    symptoms.SHARES_MEMORY: ("return", "an array that shares memory"),
    "missing": ("are", "missing"),
    "hangs": ("hang", ""),
    NO_KERNEL: ("are", "not implemented"),
}
_SINGULAR = {"are": "is", "have": "has", "crash": "crashes"}
_SPECIAL = {"values:NaN", "values:infinite", "values:zero", "values:negative zero"}


def _spelled(function: str) -> str:
    if function in SYMBOL_OF:
        unary = function in ("__invert__", "__neg__", "__pos__")
        return f"{SYMBOL_OF[function]}x" if unary else f"x {SYMBOL_OF[function]} y"
    if function in BUILTIN_OF:
        return f"{BUILTIN_OF[function]}(x)"
    if is_attribute(function) and section_of(function) == "array_object":
        return f"x.{function}"
    return _SPELLED.get(function, function)


def _subjects(triggers: list[Trigger]) -> list[str]:
    """An operator is named only if its function works."""
    functions = {trigger.function for trigger in triggers}
    kept = [
        name for name in functions if canonical(name) == name or canonical(name) not in functions
    ]
    return [_spelled(name) for name in sorted(kept, key=lambda name: (name[:1] == "_", name))]


def _of_values(triggers: list[Trigger]) -> tuple[str, str]:
    examples = [t.example for t in triggers if t.example and t.example.expected]
    seen = {trigger.symptom for trigger in triggers}
    values = {name for t in triggers for c in t.conditions for name in options(c) if "values:" in c}
    if seen == {symptoms.WRONG_SPECIAL} and examples:
        if all("nan" in example.expected[0] for example in examples):
            return ("drop", "a NaN") if "values:NaN" in values else ("fail", "to give NaN")
        if all("nan" in example.got for example in examples) and "values:NaN" not in values:
            return "give", "NaN"
    if len(seen) > 1:
        is_special = symptoms.WRONG_VALUE not in seen and values <= _SPECIAL
        return _PREDICATES[symptoms.WRONG_SPECIAL if is_special else symptoms.WRONG_VALUE]
    if seen == {symptoms.WRONG_VALUE} and examples and all(map(symptoms.is_misrounded, examples)):
        return "are", symptoms.MISROUNDED
    return _PREDICATES[triggers[0].symptom]


def _predicate(triggers: list[Trigger]) -> tuple[str, str]:
    families = Counter(symptoms.family(trigger.symptom) for trigger in triggers)
    first = triggers[0]
    symptom, example = first.symptom, first.example
    if {symptoms.WRONG_DTYPE, symptoms.WRONG_VALUE} <= set(families):
        return "return", "the wrong dtype or wrong values"
    if symptom in symptoms.ABOUT_VALUES:
        return _of_values([t for t in triggers if t.symptom in symptoms.ABOUT_VALUES])
    if symptom == symptoms.INACCURATE and example and example.got.lstrip("-") in ("nan", "inf"):
        return "overflow", ""
    if example and example.expected and symptom in (symptoms.WRONG_DTYPE, "wrong type of result"):
        outcomes = {(t.example.got, *t.example.expected) for t in triggers if t.example}
        got, expected = (text.split(" of ")[0] for text in (example.got, example.expected[0]))
        if len(outcomes) == 1 and got != expected:
            return "return", f"{got} instead of {expected}"
    if symptom in _PREDICATES:
        return _PREDICATES[symptom]
    if symptom.startswith(NO_KERNEL):
        return ("have", NO_KERNEL) if is_about_a_dtype(first) else _PREDICATES[NO_KERNEL]
    verb, _, rest = symptom.partition(" ")
    return "crash" if verb == "crashes" else verb.removesuffix("s"), rest.partition(":")[0]


def _usual_dtypes(triggers: list[Trigger]) -> list[str]:
    """Those that many of the functions fail in. A pair is left out if one of its two is there."""
    named = (name for t in triggers for text in t.conditions for name in options(text))
    counts = Counter(name[6:] for name in named if name.startswith("dtype:"))
    functions = len({trigger.function for trigger in triggers})
    usual = [name for name, count in counts.items() if 8 * count >= functions]
    return [name for name in usual if "+" not in name or set(name.split("+")).isdisjoint(usual)]


def _without_instances(values: list[str]) -> list[str]:
    """Without ``=0.5`` beside ``fractional``."""
    numbers = [value for value in values if re.fullmatch(r"=-?[\d.]+", value)]
    covered = [text for text in numbers if set(of_number(float(text[1:]))).intersection(values)]
    return [value for value in values if value not in covered]


def _usual_form(triggers: list[Trigger]) -> frozenset[str]:
    """That of most functions or results; or a plainer one in which the same functions fail."""
    by_form: dict[frozenset[str], list[Trigger]] = defaultdict(list)
    for trigger in triggers:
        by_form[form(trigger)].append(trigger)

    def weight(alike: list[Trigger]) -> tuple[int, int]:
        return len({t.function for t in alike}), len({name for t in alike for name in t.results})

    usual = max(by_form, key=lambda own: weight(by_form[own]))
    functions = {trigger.function for trigger in by_form[usual]}
    plainer = (
        own
        for own, alike in by_form.items()
        if own and own <= usual and functions <= {trigger.function for trigger in alike}
    )
    return min(plainer, key=len, default=usual)


def _joined(triggers: list[Trigger]) -> list[str]:
    """The conditions that most triggers have, with the options of each class put together."""
    usual = _usual_form(triggers)
    # Where a function fails on the plainest input, its other triggers add nothing.
    plain = {t.function for t in triggers if not t.conditions}
    if plain.issuperset(trigger.function for trigger in triggers):
        return []
    alike = [trigger for trigger in triggers if form(trigger) == usual]
    found: dict[str, dict[str, None]] = defaultdict(dict)
    counts = Counter[str]()
    by_size = any(class_of(text) == "size" for trigger in alike for text in trigger.conditions)
    for trigger in alike:
        own = [text.replace("length:", "size:") if by_size else text for text in trigger.conditions]
        counts.update(set(map(class_of, own)))
        for text in own:
            found[class_of(text)].update(dict.fromkeys(text.partition(":")[2].split("|")))
    joined = []
    for kind, values in found.items():
        needs_all = kind == "values" or (kind == "dtype" and "promotion:0-d" in usual)
        if counts[kind] < len(alike) * (1 if needs_all else 2 / 3):
            continue
        own = [text for text in alike[0].conditions if class_of(text) == kind]
        if len(own) > 1:
            joined += own
        elif kind == "dtype":
            usual_dtypes = _usual_dtypes(alike)
            if not set(usual_dtypes).issuperset(STANDARD):
                joined += symptoms.dtype_condition(usual_dtypes)
        elif all(value.isdecimal() for value in values):
            joined.append(f"{kind}:{min(values, key=int)}")
        elif general := next((v for v in ("0-d", "any", "given") if v in values), None):
            joined.append(f"{kind}:{general}")
        elif kind == "scalar" and len(_without_instances(list(values))) > _NAMED:
            joined.append("scalar:given")
        else:
            joined.append(f"{kind}:{'|'.join(_without_instances(list(values)))}")
    return joined


def _bounds(triggers: list[Trigger]) -> str:
    """Such as "x < -1"; "" unless all triggers have bounds, and few that differ."""
    distinct = dict.fromkeys(tuple(trigger.bounds) for trigger in triggers)
    if () in distinct or sum(map(len, distinct)) > _MOST_BOUNDS:
        return ""
    # Where it is the form of the call that fails, loose bounds are a matter of chance.
    if any(form(t) - {"promotion"} and t.share_failing < 1 for t in triggers):
        return ""
    return ", or ".join(" and ".join(bounds) for bounds in distinct)


def _alternatives(triggers: list[Trigger]) -> list[str]:
    """The one other form of call in which a single function is sure to fail, if there is one."""
    usual = set(map(class_of, _usual_form(triggers)))
    others = [t for t in triggers if not usual.issubset(map(class_of, form(t)))]
    if len(others) != 1 or not others[0].certain or len({t.function for t in triggers}) > 1:
        return []
    return [wording.conditions(others[0].conditions, others[0].unless) or "any call"]


def trigger_words(triggers: list[Trigger]) -> str:
    """Such as "a NaN and 4096 elements or more"."""
    leading = [trigger for trigger in triggers if trigger.level == triggers[0].level]
    required = _joined(leading)
    unless = set.intersection(*(set(trigger.unless) for trigger in leading))
    # An error in very large numbers is judged at a lower level, but tells where the fault is.
    bounds = _bounds([*leading, *(t for t in triggers if t.share_failing == 1)]) or _bounds(leading)
    words = wording.conditions(required, sorted(unless), bounds)
    certain = [t.share_failing == 1 if bounds else t.certain for t in leading]
    if 2 * sum(certain) >= len(leading):
        return "; or ".join([words, *_alternatives(leading)]) if words else "any call"
    if not words:
        return "some values"
    return words if "case:" in "".join(required) else f"{words} (not every such call fails)"


def title(triggers: list[Trigger]) -> str:
    """Such as "max and min drop a NaN with 4096 elements or more"."""
    leading = [trigger for trigger in triggers if trigger.level == triggers[0].level]
    first = leading[0]
    if first.lacks:
        return f"the dtype {first.lacks} is missing"
    subjects = _subjects(leading)
    verb, rest = _predicate(leading)
    if len(subjects) == 1:
        verb = _SINGULAR.get(verb, f"{verb}s")
    if len(subjects) > _NAMED:
        subjects = [*subjects[:2], f"{len(subjects) - 2} more"]
    words = [wording.listing(subjects), verb, rest]
    required = _joined(leading)
    of_form = [text for text in required if class_of(text) not in ("dtype", "values")]
    of_values = [text for text in required if class_of(text) == "values" and text.count("|") < 2]
    if case := next((text for text in of_form if class_of(text) == "case"), ""):
        return " ".join(filter(None, [*words, f"({case[5:].replace('-', ' ')})"]))
    goes_without_saying = "special" in rest or ("NaN" in rest and of_values != ["values:imaginary"])
    if of_form or (of_values and not goes_without_saying):
        words += ["with", wording.conditions(of_form or of_values)]
    for text in required:
        dtypes = wording.condition(text)
        if class_of(text) == "dtype" and len(dtypes) < 40 and dtypes != wording.MANY_PAIRS:
            words += ["in" if len(words) > 3 else "for", dtypes]
    return " ".join(filter(None, words))
