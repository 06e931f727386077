"""Holds a scorecard against a baseline. docs/ci.md gives the rules.

A baseline says what is `known` of each result, whether it is an earlier scorecard or a text file.
`changes` judges one result by that, and `comparison` a whole scorecard.
"""
