"""Works out which properties of a failing call tell it from the calls that pass."""

from xcompat.inputs.classes import SPECIAL
from xcompat.runner.triage.experiments import SHORT
from xcompat.runner.triage.observations import Observation
from xcompat.scorecard.faults.matching import class_of
from xcompat.scorecard.faults.properties import AXES, NEGATIVE_INDEX, SIDES, constant

#: Of two properties that explain as much, that of the earlier class is dropped.
_LEAST_TELLING = ("rank", "length", "operands", "shape", "size", "values", "broadcast")
_GENERAL = ("any", "given")
_VAGUE = (*_GENERAL, "very large")
_MOST_EXCEPTIONS = 2
_COPY = "copy=:=True"


def _is_too_particular(name: str) -> bool:
    """Dtypes and constants are dealt with apart. Of ``k=2``, the number itself says little."""
    kind, _, value = name.partition(":")
    if kind in ("dtype", "constant") or (kind == "dtype=" and value != "given"):
        return True
    if value in ("=1", "=-1"):  # These often take a path of their own.
        return value == "=1" and kind[:-1] in AXES
    return (kind != "scalar" or len(value) > 6) and value[:1] == "=" and value[1:2] in "-123456789"


def candidates(
    plainest: Observation, spared: list[Observation], *, with_values: bool, least_size: int
) -> list[str]:
    """What is not plain about a call. ``spared`` are variations of it that did not fail."""
    own = plainest.properties
    found = [name for name in own.known if not _is_too_particular(name)]
    if own.rank > 1:
        found.append(f"rank:{own.rank}")
    if own.operands > 2:
        found += dict.fromkeys(("operands:3", f"operands:{own.operands}"))
    if own.length >= least_size:
        found += [f"size:{own.size}", f"length:{own.length}"]
    for name in plainest.values if with_values else ():
        if name[7:] in SPECIAL or not all(seen.has(name) for seen in spared):
            found.append(name)
    return found


def _order(name: str) -> tuple[object, ...]:
    kind, _, value = name.partition(":")
    place = _LEAST_TELLING.index(kind) if kind in _LEAST_TELLING else len(_LEAST_TELLING)
    is_telling = value in (*SPECIAL, *_VAGUE) or name in ("operands:3", NEGATIVE_INDEX)
    return place, is_telling, value in _GENERAL, value[:1] != "=", name


def _is_a_handful(name: str) -> bool:
    kind, _, value = name.partition(":")
    return kind in ("size", "length") and int(value) <= SHORT


def needed(
    names: list[str],
    spared: list[Observation],
    passing: list[Observation],
    failing: list[Observation],
) -> list[str]:
    """Those without which a call that passes would meet the rest.

    A variation in ``spared`` proves that a property matters. A call in ``passing`` may differ in
    many ways, so it counts only for a property that no call in ``failing`` does without.
    """
    kept = sorted(names, key=_order)
    for name in list(kept):
        # Values take longest to look at, so they come last.
        rest = sorted((n for n in kept if n != name), key=lambda n: class_of(n) == "values")

        def lacks_only_this(seen: Observation, name: str = name, rest: list[str] = rest) -> bool:
            return seen.meets(rest) and not seen.has(name)

        if any(map(lacks_only_this, spared)):
            continue
        if any(map(lacks_only_this, failing)) or not any(map(lacks_only_this, passing)):
            kept.remove(name)
    # A view that is misread shows only once it has a few elements that differ.
    if "layout" in map(class_of, kept):
        return [name for name in kept if not _is_a_handful(name)]
    return kept


def without_experiments(start: Observation, failing: list[Observation]) -> list[str]:
    """Those of a call that cannot be varied: a hand-written case, or one that needs another."""
    copies = [_COPY] if all(seen.has(_COPY) for seen in failing) else []
    return [start.case or "history:any", *copies]


def specific(names: list[str], offered: list[str], explained: list[Observation]) -> list[str]:
    """With ``layout:transposed`` for ``layout:any``, if that is all that has been seen to fail."""
    found = []
    for name in names:
        if name in SIDES or (name.partition(":")[2] in _VAGUE and class_of(name) != "values"):
            alike = [n for n in sorted(offered, key=_order) if class_of(n) == class_of(name)]
            name = next((n for n in alike if all(seen.has(n) for seen in explained)), name)
        found.append(name)
    return sorted(set(found))


def with_constant(names: list[str], number: float) -> list[str]:
    """With the very number in place of any scalar, or of any operand that is broadcast."""
    if any(class_of(name) == "scalar" for name in names):
        return [f"scalar:={number!r}", *(name for name in names if class_of(name) != "scalar")]
    return [constant(number), *(name for name in names if name != "broadcast:any")]


def exceptions(failing: list[Observation], passing: list[Observation]) -> list[str] | None:
    """A few properties that no failing call has, and each passing one has one of; if there are."""
    if passing and len(failing) < 3:
        return None
    offered = {name for seen in passing for name in seen.properties.known}
    offered = {name for name in offered if class_of(name) not in ("case", "history")}
    offered.add("rank:2")
    usable = [name for name in offered if not any(seen.has(name) for seen in failing)]
    # One call may have passed for any reason.
    usable = [n for n in usable if class_of(n) == "shape" or sum(s.has(n) for s in passing) > 1]
    usable = sorted(filter(lambda name: not _is_too_particular(name), usable), key=_order)
    chosen: list[str] = []
    while passing and usable and len(chosen) < _MOST_EXCEPTIONS:
        chosen.append(max(reversed(usable), key=lambda n: sum(seen.has(n) for seen in passing)))
        passing = [seen for seen in passing if not seen.has(chosen[-1])]
    return None if passing else sorted(chosen)
