"""The three bug reports that xcompat began with, as a scorecard's results answer them."""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from xcompat.reports.tables import Code, markdown_table
from xcompat.scorecard import history
from xcompat.scorecard.faults.wording import listing
from xcompat.scorecard.findings import VERBS, float32_fix, verb
from xcompat.scorecard.model import FAILURES, Result, Scorecard, Status, Target


class Answer(NamedTuple):
    """What a call does in one version, mode or library, which ``place`` names.

    ``result`` is the id of a result that shows it, or "" for an earlier version. ``float32_fix``
    says whether computing in float32 and casting back is right, where that was tried.
    """

    place: str
    status: Status
    words: str
    result: str = ""
    float32_fix: bool | None = None


class Origin(NamedTuple):
    """A call, and the answers for it by ``axis``: "version", "mode" or "library"."""

    function: str
    dtype: str
    subject: str
    axis: str
    answers: list[Answer]


def _answer(place: str, results: list[Result]) -> list[Answer]:
    """The worst of the results; nothing if none was judged."""
    failed = sorted((r for r in results if r.failed), key=lambda r: FAILURES.index(r.status))
    judged = failed or [result for result in results if result.status == "pass"]
    fix = float32_fix(failed)
    return [Answer(place, worst.status, verb(worst), worst.id, fix) for worst in judged[:1]]


def _by_target(card: Scorecard, function: str, dtype: str) -> list[tuple[Target, list[Result]]]:
    own = [r for r in card.results if r.function == function and r.dtypes == (dtype,)]
    return [(target, [r for r in own if r.target == target.name]) for target in card.targets]


def _place(target: Target, words: str) -> str:
    return words if target.parts.device == "cpu" else f"{words} on {target.parts.device}"


def _trace(card: Scorecard) -> Origin:
    answers = []
    for target, results in _by_target(card, "trace", "float16"):
        if (target.parts.library, target.parts.mode) != ("torch", "eager") or target.unavailable:
            continue
        *earlier, (newest, _) = history.releases(card, target.name).items()
        for version, release in earlier:
            statuses: list[Status] = [*FAILURES, "pass"]
            for status in statuses:
                if any(k.startswith("trace/float16/") for k in release.results.get(status, ())):
                    answers.append(Answer(_place(target, version), status, VERBS[status]))
                    break
        answers += _answer(_place(target, newest), results)
    return Origin("trace", "float16", "PyTorch", "version", answers)


def _take(card: Scorecard) -> Origin:
    answers = []
    for target, results in _by_target(card, "take", "uint16"):
        if target.parts.library == "torch":
            answers += _answer(_place(target, target.parts.mode), results)
    return Origin("take", "uint16", "PyTorch", "mode", answers)


def _triangular_solve(card: Scorecard) -> Origin:
    answers = []
    for target, results in _by_target(card, "triangular_solve", "float16"):
        if target.parts.mode == "eager" and not target.parts.native:
            answers += _answer(_place(target, target.parts.library), results)
    return Origin("triangular_solve", "float16", "Elixir Nx's systems", "library", answers)


def origins(card: Scorecard) -> list[Origin]:
    """Those of the three reports that a scorecard has results for.

    Examples
    --------
    >>> [(answer.place, answer.words) for answer in origins(xcompat.load())[0].answers]
    [('2.10.0', 'raises'), ('2.13.0', 'works')]
    """
    asked = {"trace", "take", "triangular_solve"}
    card = replace(card, results=[result for result in card.results if result.function in asked])
    found = (_trace(card), _take(card), _triangular_solve(card))
    return [origin for origin in found if origin.answers]


def _places(answers: list[Answer]) -> str:
    """Such as "raises in eager and dynamo; works in inductor"."""
    places: dict[str, list[str]] = defaultdict(list)
    for answer in answers:
        places[answer.words].append(answer.place)
    return "; ".join(f"{words} in {listing(at)}" for words, at in places.items())


def workaround(origin: Origin) -> str:
    """Where computing in float32 gives the right answer, in words; "" if nowhere."""
    places = [answer.place for answer in origin.answers if answer.float32_fix]
    return f"compute in float32 and cast back (right in {listing(places)})" if places else ""


def markdown(card: Scorecard) -> list[str]:
    rows = [["Function", "Dtype", "In", "Fails", "Works", "Workaround"]]
    for origin in origins(card):
        failing = [answer for answer in origin.answers if answer.status != "pass"]
        working = [answer.place for answer in origin.answers if answer.status == "pass"]
        call = [Code(origin.function), origin.dtype, f"{origin.subject}, by {origin.axis}"]
        rows.append([*call, _places(failing), ", ".join(working), workaround(origin)])
    return markdown_table(rows)
