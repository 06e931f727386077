"""Turns what a call did, and what it should have done, into a verdict."""
