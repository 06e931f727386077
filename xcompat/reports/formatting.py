"""Wording that several reports share, and the escaping that keeps outside text text."""

import re

from xcompat.scorecard.model import LEVELS, Level, Scorecard, Target

#: Every report carries this, so that a later run knows it for its own.
MARK = "Written by xcompat"


def printable(text: str) -> str:
    """One line with no control character, so that it cannot steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def markdown(text: str) -> str:
    return re.sub(
        r"([\\`*_{}\[\]<>#!|~&$@])|(?<=\w)(:(?=//)|\.(?=\w+\.[a-z]))", r"\\\g<0>", printable(text)
    )


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def figure(score: float | None) -> str:
    """Rounded down, so that 100% means that nothing failed."""
    if score is None:
        return "-"
    return f"{round(score * 100) // 10 / 10:.1f}%" if score < 100 else "100%"


def percent(target: Target, level: Level) -> str:
    return figure(target.scores[level].percent if level in target.scores else None)


def library(target: Target) -> str:
    """The library and its version, as in "torch 2.13.0"."""
    return " ".join(next(iter(target.versions.items()), ()))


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
    depth = ", deep" * s.deep
    return f"Array API {s.api_version}, xcompat {s.xcompat}, cases {s.digest}, seed {s.seed}{depth}"


def citation(card: Scorecard, target: Target) -> str:
    must, should, extra = (percent(target, level) for level in LEVELS)
    dates = ", ".join(sorted({run.date for run in target.runs}))
    settings = "; ".join(f"{name}: {value}" for name, value in target.settings.items())
    claimed = target.claimed_api_version
    claim = f" The library claims version {claimed}." * (
        claimed not in ("", card.suite.api_version)
    )
    partial = f" The run is partial ({target.partial})." * bool(target.partial)
    return (
        f"{library(target)} ({target.name}) scored {must} on what the Array API standard requires "
        f"({suite(card)}; should: {should}, extra: {extra}).{partial}{claim} "
        f"Measured on {dates} with {versions(target)}, on {hardware(target)}. "
        f"Settings: {settings}. To repeat: {command(target)}"
    )
