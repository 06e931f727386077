"""Finds out what triggers each failure of a function.

Every call of the run is an observation. The smallest failing call is made plainer, one respect at a
time, for as long as it still fails. What is left of it, and tells it from the calls that pass, is
the trigger. The failures that this trigger does not explain are then treated in the same way.
"""
