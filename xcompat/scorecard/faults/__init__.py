"""Faults: what triggers a failure, which failures have one cause, and how to say so."""
