"""Saves the time that Python takes to free a large scorecard just before a command exits."""


def keep_until_exit(*objects: object) -> None:
    """Put objects in a reference cycle, which only the garbage collector could free.

    The command line turns the collector off. Freeing 12 targets takes a tenth of `report`'s time.
    """
    cycle = list(objects)
    cycle.append(cycle)
