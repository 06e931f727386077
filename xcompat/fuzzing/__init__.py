"""Generates calls and programs, and shrinks those that fail. Nothing here calls a library."""
