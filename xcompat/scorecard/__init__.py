"""The scorecard format, and what is computed from it."""
