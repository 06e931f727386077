"""What several reports need to know of a scorecard, worked out once for all of them."""

from functools import cached_property

from msgspec.structs import replace

from xcompat.reports import ranking
from xcompat.scorecard.coverage import by_target
from xcompat.scorecard.history import FaultHistory, Versions
from xcompat.scorecard.model import Result, Scorecard


class Analysis:
    """The scorecard must not be changed afterwards."""

    def __init__(self, card: Scorecard) -> None:
        self.card = card

    @cached_property
    def results(self) -> dict[str, list[Result]]:
        """By target."""
        return by_target(self.card)

    @cached_property
    def keys(self) -> dict[str, list[str]]:
        """The `Result.key` of each of `results`."""
        return {
            target: [result.id[start:] for result in results]
            for target, results in self.results.items()
            for start in [len(target) + 1]
        }

    @cached_property
    def entries(self) -> list[ranking.Entry]:
        return ranking.entries(self.card)

    @cached_property
    def newer_standard(self) -> set[str]:
        """The ids of the results that fail only under a newer standard than the library claims."""
        return {result.id for result in self.card.results if result.newer_standard}

    @cached_property
    def versions(self) -> dict[str, Versions]:
        """By target, for those that have earlier versions."""
        earlier = {release.target.name for release in self.card.history}
        return {
            name: Versions(replace(self.card, results=own), name)
            for name, own in self.results.items()
            if name in earlier
        }

    @cached_property
    def histories(self) -> dict[str, list[FaultHistory]]:
        return {name: versions.histories() for name, versions in self.versions.items()}

    @cached_property
    def brought(self) -> dict[str, str]:
        """By id, the version that brought each present fault, where that is known."""
        lives = (life for own in self.histories.values() for life in own)
        return {life.fault.id: life.brought for life in lives if life.present and life.brought}
