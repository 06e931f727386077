"""Wording that several reports share, and the escaping that keeps outside text text."""

import html
import re
from collections.abc import Iterable

from xcompat.scorecard.model import FIGURES, Fault, Figure, Scorecard, Target

#: Every report carries this, so that a later run knows it for its own.
MARK = "Written by xcompat"


def printable(text: str) -> str:
    """One line with no control character, so that it cannot steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def markdown(text: str) -> str:
    return re.sub(
        r"([\\`*_{}\[\]<>#!|~&$@])|(?<=\w)(:(?=//)|\.(?=\w+\.[a-z]))", r"\\\g<0>", printable(text)
    )


def xml(text: str) -> str:
    return html.escape(printable(text))


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def some(names: list[str], most: int) -> str:
    """Such as "a, b and 7 more"."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def cut(line: str, width: int) -> str:
    return line if len(line) <= width else line[: max(width - 3, 0)] + "..."


def short(target: str) -> str:
    """A target's name as one may type it, without the defaults."""
    return target.removesuffix(":eager").removesuffix(":cpu")


def figure(score: float | None) -> str:
    """Rounded down, so that 100% means that nothing failed."""
    if score is None:
        return "-"
    return f"{round(score * 100) // 10 / 10:.1f}%" if score < 100 else "100%"


def percent(target: Target, name: Figure) -> str:
    return figure(target.scores[name].percent if name in target.scores else None)


def figures(target: Target) -> list[str]:
    return [percent(target, name) for name in FIGURES]


def fault_counts(target: Target, faults: Iterable[Fault]) -> tuple[str, str]:
    """How many of the faults a target has, and how many of those are silent."""
    if target.unavailable:
        return "-", "-"
    own = [fault for fault in faults if fault.target == target.name]
    return f"{len(own):,}", f"{sum(fault.silent for fault in own):,}"


def fault_changes(fixed: int, new: int, narrower: int, wider: int) -> str:
    """Such as "1 fault fixed, 0 new, 2 fixed in part"."""
    parts = {"fixed in part": narrower, "spread": wider}
    rest = "".join(f", {count:,} {words}" for words, count in parts.items() if count)
    return f"{plural(fixed, 'fault')} fixed, {new:,} new{rest}"


def library(target: Target) -> str:
    """The library and its version, as in "torch 2.13.0"."""
    return " ".join(next(iter(target.versions.items()), ()))


def tested(target: Target) -> str:
    """What a score is of, as in "torch 2.13.0 with array-api-compat" or "torch 2.13.0 alone"."""
    if not target.versions:
        return ""
    return f"{library(target)} {'with array-api-compat' if target.wrapped else 'alone'}"


def claim(target: Target) -> str:
    """The version of the standard that the library claims."""
    return target.claimed_api_version or "-"


def newer_standard(target: Target) -> str:
    """How many failures come only from a newer standard than the library claims; "" if none."""
    # The results of `supported` are among those of `must`.
    count = sum(s.newer_standard for name, s in target.scores.items() if name != "supported")
    if not count:
        return ""
    return f"{plural(count, 'failure')} only under a newer standard than it claims"


def notes(target: Target) -> list[str]:
    """What has to be said beside a target's figures."""
    if target.unavailable:
        return [f"did not run: {target.unavailable}"]
    found = [f"partial: {target.partial}"] if target.partial else []
    if newer := newer_standard(target):
        found.append(newer)
    return found


def versions(target: Target) -> str:
    return ", ".join(f"{name} {version}" for name, version in target.versions.items())


def hardware(target: Target) -> str:
    machines = (", ".join(f"{k} {v}" for k, v in run.hardware.items()) for run in target.runs)
    return "; ".join(dict.fromkeys(machines))


def command(target: Target) -> str:
    """The command that repeats a target's runs: without ``--shard`` if they make a whole."""
    commands = (run.command for run in target.runs)
    if not target.partial:
        commands = (re.sub(r" --shard \S+", "", text) for text in commands)
    return " && ".join(dict.fromkeys(commands))


def suite(card: Scorecard) -> str:
    s = card.suite
    depth = ", deep" if s.deep else ""
    return f"Array API {s.api_version}, xcompat {s.xcompat}, cases {s.digest}, seed {s.seed}{depth}"


def citation(card: Scorecard, target: Target) -> str:
    """A paragraph with a target's figures, and all that affects them."""
    others = ", ".join(f"{name}: {percent(target, name)}" for name in FIGURES if name != "must")
    # A score that revision 1 has stored counts the extensions too, and has no figures for them.
    part = (
        "the core of the Array API standard" if "fft" in target.scores else "the Array API standard"
    )
    sentences = [
        f"{tested(target)} ({target.name}) scored {percent(target, 'must')} on what {part} "
        f"requires ({suite(card)}; {others})."
    ]
    if target.partial:
        sentences.append(f"The run is partial ({target.partial}).")
    if target.claimed_api_version:
        sentences.append(f"The library claims version {target.claimed_api_version}.")
    if newer := newer_standard(target):
        sentences.append(f"It has {newer}.")
    if target.supported_dtypes:
        sentences.append(f"Supported dtypes: {', '.join(target.supported_dtypes)}.")
    if target.origin == "working folder":
        sentences.append("The copy in the working folder was tested.")
    dates = ", ".join(sorted({run.date for run in target.runs}))
    sentences.append(f"Measured on {dates} with {versions(target)}, on {hardware(target)}.")
    if settings := "; ".join(f"{name}: {value}" for name, value in target.settings.items()):
        sentences.append(f"Settings: {settings}.")
    return " ".join([*sentences, f"To repeat: {command(target)}"])
