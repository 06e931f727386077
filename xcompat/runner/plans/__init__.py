"""The calls of a task with their expectations: made from the cases, and kept as data."""
