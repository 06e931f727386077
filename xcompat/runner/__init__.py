"""Runs cases in worker processes and gathers a scorecard."""
