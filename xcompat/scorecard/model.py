"""The scorecard format. These classes are also its validator and its JSON Schema."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from xcompat.targets import TargetName

SCHEMA = 1
MAX_SHARDS = 1000
#: Raised by each release that adds checks, so that a gate can tell those from regressions.
REVISION = 2

Level = Literal["must", "should", "extra"]
Status = Literal["pass", "wrong", "inaccurate", "error", "missing", "crash", "timeout", "skipped"]
FindingKind = Literal["mode-mismatch", "device-mismatch", "dtype-gap"]
Check = Literal[
    "runs", "raises", "equals", "type", "dtype", "shape", "device", "value", "unchanged", "state",
    "fresh",
]  # fmt: skip
#: Why a result was skipped.
#:
#: - inapplicable: the check means nothing on this target, whatever the library does.
#: - unobservable: the library offers no way to see the answer, and does not have to.
#: - unsupported: the library lacks a feature that the standard makes optional.
#: - unjudged: something is broken, so that the calls could not be made or judged.
#: - excluded: the user has left its calls out.
Skip = Literal["inapplicable", "unobservable", "unsupported", "unjudged", "excluded"]
#: The scores of a target: the core standard, the two extensions, the other two levels, and the
#: core standard again for only the dtypes and optional features that the library supports.
Figure = Literal["must", "supported", "linalg", "fft", "should", "extra"]
Count = Annotated[int, Meta(ge=0)]

FIGURES: tuple[Figure, ...] = ("must", "supported", "linalg", "fft", "should", "extra")
LEVELS: tuple[Level, ...] = ("must", "should", "extra")
#: The statuses that are failures, the most harmful first: a silent fault leads a loud one.
FAILURES: tuple[Status, ...] = ("wrong", "inaccurate", "crash", "timeout", "error", "missing")
SILENT: tuple[Status, ...] = ("wrong", "inaccurate")
#: The cause of a failure whose exception says that the library has no code for a dtype.
NO_KERNEL = "no kernel"
#: The owner of a fault that the library alone does not have.
WRAPPER = "array-api-compat"
#: A known failure has got worse if this number has gone up.
SEVERITY: dict[Status, int] = {
    "missing": 1,
    "error": 1,
    "inaccurate": 2,
    "wrong": 3,
    "timeout": 4,
    "crash": 4,
}


class Record(Struct, omit_defaults=True, gc=False):
    pass


class Input(Record):
    """An argument of a failing call.

    Its memory holds `size` elements: `pattern` repeated, then `patches` put in by position.
    A number is text, as in "-0.0", "nan" or "1.5 -2.0" (complex). Strides count elements.
    With a `base`, it is a view of the memory of the input of that name.
    """

    name: str
    dtype: str
    shape: list[Count]
    size: Count
    pattern: list[str]
    patches: dict[int, str] = {}
    strides: list[int] | None = None
    offset: Count = 0
    base: str = ""


class Arguments(Record):
    """What an earlier call of the same compiled function was given."""

    inputs: list[Input]
    scalars: dict[str, str] = {}


class Example(Record):
    """The smallest failing call that was found, and the one claim about it that failed.

    `subject` is the part of the result that `check` is about. For a value, `index` and `part`
    pick one number of it, which has to be within `tolerance` of one of `expected`. `setup`
    defines the function that is called, if it is outside the standard. `scalars` are Python
    numbers that are passed after the inputs. If `dynamic`, it is compiled for any sizes.
    """

    source: str
    inputs: list[Input]
    check: Check
    expected: list[str] = []
    got: str = ""
    subject: str = "result"
    index: Count = 0
    part: Literal["", "real", "imag"] = ""
    tolerance: float = 0.0
    signed: bool = False
    needs_wrapper: bool = False
    setup: str = ""
    scalars: dict[str, str] = {}
    dynamic: bool = False
    earlier: list[Arguments] = []


class Accuracy(Record):
    """Distance from the correctly rounded result, in units in the last place."""

    max_ulp: float
    mean_ulp: float
    worst_input: str
    count: Count
    coverage: Literal["exhaustive", "sampled"]


class Failure(Record):
    """One way in which a result fails.

    `signature` is `STATUS[-WHAT][@CALL]`, as in `error` or `wrong-dtype@3fa2`. It holds no value
    and no message, so it survives a new seed or version. `CALL` stands for a call's source, shapes
    and layouts, and is left out if all of the result's calls fail in this way. The first failure's
    `cause`, `reason` and `example` are the result's own, and are not repeated.
    """

    signature: str
    status: Status
    cause: str = ""
    reason: str = ""
    example: Example | None = None


class Result(Record):
    """The verdict on one function, in given dtypes, for one class of input, on one target.

    `failures` lists the most severe first. `lacks` names the dtype or the extension whose absence
    skipped or failed the result. `newer_standard` says that it would not fail under the version of
    the standard that the library claims. `revision` is the first to have made these calls.
    """

    id: str
    target: str
    function: str
    dtypes: tuple[str, ...]
    level: Level
    status: Status
    section: str = ""
    cause: str = ""
    reason: str = ""
    example: Example | None = None
    accuracy: Accuracy | None = None
    float32_fix: bool | None = None
    failures: list[Failure] = []
    skip: Skip | None = None
    lacks: str = ""
    newer_standard: bool = False
    revision: Count = 1

    @property
    def key(self) -> str:
        """The id without its target: the same for the same check on every target."""
        return self.id[len(self.target) + 1 :]

    @property
    def topic(self) -> str:
        return self.id.rpartition("/")[2]

    @property
    def failed(self) -> bool:
        return self.status not in ("pass", "skipped")

    @property
    def unjudged(self) -> bool:
        """Whether something broken kept it from being judged. So is a skip of no stated kind."""
        return self.status == "skipped" and self.skip in ("unjudged", None)


class Score(Record):
    """`percent` weighs every function the same; it is null where nothing passed or failed.

    `unsupported` and `unjudged` count those of the `skipped` results that earn no points, and
    `newer_standard` those of the `failed` ones that come only from a newer standard.
    """

    percent: Annotated[float, Meta(ge=0, le=100)] | None
    passed: Count
    failed: Count
    skipped: Count
    unsupported: Count = 0
    unjudged: Count = 0
    newer_standard: Count = 0


class Run(Record):
    """One run that gave results for a target.

    `functions` and `dtypes` are its filters, and `skips` what it was told to leave out.
    """

    command: str
    date: str
    hardware: dict[str, str]
    functions: list[str] = []
    dtypes: list[str] = []
    shard: tuple[Annotated[int, Meta(ge=1)], Annotated[int, Meta(ge=1, le=MAX_SHARDS)]] | None = (
        None
    )
    incomplete: str = ""
    #: How many programs a search judged.
    programs: Count = 0
    skips: list[str] = []


class Transfers(Record):
    """How a run moved arrays, for a library that is not built in. Its reproducers do the same.

    `uploads`, by dtype, and `download` name functions of `xcompat.adapters.routes`; or `download`
    is "torch" or "adapter". `device` is a position in the library's list of devices, and `placed`
    says whether arrays have to be sent there.
    """

    download: str
    uploads: dict[str, str] = {}
    device: Count | None = None
    placed: bool = False


class Target(Record):
    """A library on a device in a mode. One that could not run has `unavailable` and no scores.

    `supported_dtypes` are those that it has arrays of and that its inspection API does not
    disown. `origin` says whether the installed copy was tested or the working folder's.
    """

    name: Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_.-]*:\w+:\w+$", max_length=200)]
    versions: dict[str, str]
    module: str = ""
    #: For a mode of a library that is not built in: the dotted name of the function that compiles.
    compiler: str = ""
    claimed_api_version: str = ""
    settings: dict[str, str] = {}
    runs: list[Run] = []
    scores: dict[Figure, Score] = {}
    partial: str = ""
    unavailable: str = ""
    supported_dtypes: list[str] = []
    origin: Literal["", "installed", "working folder"] = ""
    transfers: Transfers | None = None

    @property
    def parts(self) -> TargetName:
        return TargetName(*self.name.split(":"))

    @property
    def wrapped(self) -> bool:
        """Whether the library was tested through array-api-compat."""
        return "array_api_compat" in self.versions

    @property
    def release(self) -> tuple[str, str]:
        """The versions of the library and its wrapper, without a build's label such as "+cpu"."""
        library = next(iter(self.versions.values()), "")
        return re.sub(r"\+(cpu|cu\d+|cuda\d*)$", "", library), self.versions.get(
            "array_api_compat", ""
        )


class Finding(Record):
    """A difference between dtypes, modes or devices. `results` are ids of the failing side."""

    kind: FindingKind
    function: str
    dtypes: tuple[str, ...]
    targets: list[str]
    summary: str = ""
    results: list[str] = []
    float32_fix: bool | None = None


class Trigger(Record):
    """The calls of one function that show a fault, as experiments have found them.

    A call has to meet all `conditions` and none of `unless`. If `certain`, every such call that was
    made has failed; if not, that also depends on its values. `symptom` is what goes wrong, and
    `example` the smallest call that was seen to fail. `fingerprint` stands for the classes of
    number that an elementwise function gets wrong, and `widespread` says that it gets nearly all
    numbers of those classes wrong. Its failing elements are within all `bounds`, such as
    ``x < -1``, and `share_failing` of those within them fail.
    """

    function: str
    symptom: str
    owner: str
    level: Level
    status: Status
    results: Annotated[list[str], Meta(min_length=1)]
    conditions: list[str] = []
    unless: list[str] = []
    certain: bool = False
    reason: str = ""
    example: Example | None = None
    section: str = ""
    fingerprint: str = ""
    widespread: bool = False
    bounds: list[str] = []
    share_failing: float = 0.0
    #: No experiment was made, so the conditions tell only the dtypes.
    untested: bool = False

    @property
    def lacks(self) -> str:
        """The dtype that is missing, if that is the fault. It is then the only condition."""
        kind, _, dtype = "".join(self.conditions[:1]).partition(":")
        return dtype if (self.status, kind) == ("missing", "dtype") else ""


class Fault(Record):
    """One root cause: what one fix upstream would mend.

    `functions` are those that it fails or, for a program, those left after shrinking. `trigger`
    says in words what `triggers` hold as data. `rule` is what the standard asks, and `link` its
    page. `example` and `reason` are one failing call, of the first of its `results`. `gains` are
    what each figure gains without it, and `points` what the score does.

    A search has no score and no `triggers`. Its faults have the `features` that shrinking could not
    take away, the symptom as `kind`, and the number of `steps` in the shrunk program.
    """

    id: Annotated[str, Meta(pattern=r"^[^/\s]+/(search/any|fault)/[\w.+-]+$")]
    target: str
    title: str
    trigger: str
    owner: str
    level: Level
    status: Status
    points: float
    functions: list[str]
    results: Annotated[list[str], Meta(min_length=1)]
    rule: str = ""
    link: str = ""
    reason: str = ""
    example: Example | None = None
    gains: dict[Figure, float] = {}
    triggers: list[Trigger] = []
    kind: str = ""
    features: list[str] = []
    steps: Count = 1
    #: In a check: what to write instead, the id of the published fault that it matches, and, for
    #: a line of an installed package, the user's lines that lead there.
    remedy: str = ""
    known_as: str = ""
    callers: list[str] = []

    @property
    def silent(self) -> bool:
        """Whether it gives a wrong answer, with no exception or crash to warn of that."""
        return self.status in SILENT


class Release(Record):
    """One version of a target. `results` lists its results by status, as ids without the target."""

    target: Target
    faults: list[Fault] = []
    results: dict[Status, list[str]] = {}


class Suite(Record):
    """What was checked. Results can be merged only where all of this is the same."""

    xcompat: str
    digest: str
    api_version: str
    seed: int
    deep: bool
    built_in: bool
    revision: Count = 1
    search: bool = False
    #: Whether the functions are a user's own, from `xcompat check`. Its faults are passed in.
    check: bool = False

    def difference(self, other: "Suite") -> str:
        """How two suites differ, in words."""
        labels = {
            "xcompat": "xcompat version",
            "revision": "revision of the checks",
            "api_version": "standard version",
            "digest": "cases",
            "seed": "seed",
            "deep": "--deep",
            "search": "kind: a search or not",
            "check": "kind: a check or not",
        }
        changed = (key for key in labels if getattr(self, key) != getattr(other, key))
        return "; ".join(
            f"different {labels[key]} ({getattr(self, key)} and {getattr(other, key)})"
            for key in changed
        )


class Scorecard(Record):
    """An xcompat scorecard. `problems` are faults in a case or in xcompat, not in a library."""

    schema: Literal[1]
    suite: Suite
    targets: list[Target]
    findings: list[Finding]
    results: list[Result]
    problems: list[str] = []
    faults: list[Fault] = []
    #: The earlier versions of its targets, the oldest first.
    history: list[Release] = []
