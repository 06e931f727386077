"""The score of a target, and whether it is complete. docs/scores.md gives the formula."""

import math
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

from xcompat.scorecard.model import LEVELS, Level, Result, Run, Score, Suite


def scores(results: Iterable[Result]) -> dict[Level, Score]:
    counts = Counter(map(attrgetter("level", "function", "status"), results))
    found = {}
    for level in LEVELS:
        passed, judged, skipped = Counter[str](), Counter[str](), 0
        for (at, function, status), count in counts.items():
            if at == level and status == "skipped":
                skipped += count
            elif at == level:
                judged[function] += count
                passed[function] += count * (status == "pass")
        shares = [passed[function] / count for function, count in judged.items()]
        # Rounded down, so that 100 means that nothing failed.
        percent = math.floor(1e4 * math.fsum(shares) / len(shares) + 1e-9) / 100 if shares else None
        found[level] = Score(percent, passed.total(), judged.total() - passed.total(), skipped)
    return found


def partial(suite: Suite, runs: list[Run]) -> str:
    """Why these runs do not add up to the whole suite; "" if they do."""
    if not suite.built_in:
        return "other cases than the built-in ones"
    whole = [run for run in runs if not run.functions and not run.dtypes]
    absent = _absent_shards(whole or runs)
    filters = dict.fromkeys(word for run in runs for word in (*run.functions, *run.dtypes))
    reasons = [f"only {', '.join(filters)}"] * (not whole) + [absent]
    reasons += [run.incomplete for run in runs]
    return "; ".join(filter(None, dict.fromkeys(reasons)))


def _absent_shards(runs: list[Run]) -> str:
    shards = {run.shard or (1, 1) for run in runs}
    gaps = [
        [f"{i}/{n}" for i in range(1, n + 1) if (i, n) not in shards] for _, n in sorted(shards)
    ]
    fewest = min(gaps, key=len, default=[])
    listed = ", ".join(fewest[:8]) + ", ..." * (len(fewest) > 8)
    return f"shard {listed} absent" if fewest else ""
