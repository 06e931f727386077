"""Holds the faults of a search against a baseline. One that is not found again is no news."""

from pathlib import Path

from xcompat.scorecard.faults import search as faults
from xcompat.scorecard.gates.entries import Entry, Key, parse_entry
from xcompat.scorecard.gates.known import ScorecardBaseline
from xcompat.scorecard.gates.text import Baseline
from xcompat.scorecard.gates.update import locked, read_for_update, write
from xcompat.scorecard.model import Fault, Scorecard


def known_faults(baseline: Baseline) -> list[Fault]:
    return baseline.card.faults if isinstance(baseline, ScorecardBaseline) else []


def new_faults(baseline: Baseline, card: Scorecard) -> list[Fault]:
    """A scorecard knows each fault that one of its own explains, and a text file those it names."""

    def is_known(fault: Fault) -> bool:
        if isinstance(baseline, ScorecardBaseline):
            return any(faults.explains(known, fault) for known in baseline.card.faults)
        key = Key(*fault.id.split("/"))
        return any(entry.allows_failure and entry.matches(key) for entry in baseline.entries)

    return [fault for fault in card.faults if not is_known(fault)]


def _line(fault: Fault) -> Entry:
    entry = parse_entry(fault.id)
    entry.comment = f"# {' '.join(fault.title.split())}"
    return entry


def add_faults(path: Path, card: Scorecard) -> int:
    """Add a line to a text baseline for each new fault, and say how many that is."""
    with locked(path, card) as resolved:
        baseline = read_for_update(resolved)
        new = new_faults(baseline, card)
        baseline.entries += map(_line, new)
        write(resolved, baseline, [])
    return len(new)
