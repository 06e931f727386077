"""The HTML scorecard, in a real browser. The scorecards are built here, with planted faults."""
