"""Orders the kernels of independent calls in one graph, so that they need few C++ files.

Inductor starts a new file after each step that it leaves to an eager kernel, such as a sort, and a
file takes about a second to compile even if it is empty. Here the calls take such steps at the same
time. The kernels of each call stay as inductor made them, and in its order.
"""

import contextlib
from collections.abc import Iterator
from typing import Any


def _buffers(node: Any) -> set[str]:
    used = (*node.read_writes.reads_and_writes(), *node.unmet_dependencies)
    return {*node.get_buffer_names(), *(dependency.name for dependency in used)}


def _independent_parts(nodes: list[Any]) -> list[list[int]]:
    """The positions of the nodes, in parts that have no buffer in common."""
    parts: list[tuple[set[str], list[int]]] = []
    for position, node in enumerate(nodes):
        buffers, positions = _buffers(node), [position]
        for part in [part for part in parts if not buffers.isdisjoint(part[0])]:
            parts.remove(part)
            buffers |= part[0]
            positions += part[1]
        parts.append((buffers, positions))
    return [sorted(positions) for _, positions in parts]


def interleave(nodes: list[Any]) -> list[Any]:
    """Even stages are generated code, and odd ones are eager."""
    stages = {}
    for part in _independent_parts(nodes):
        stage = 0
        for position in part:
            if bool(nodes[position].is_extern()) != bool(stage % 2):
                stage += 1
            stages[position] = stage
    return [nodes[position] for position in sorted(range(len(nodes)), key=stages.__getitem__)]


@contextlib.contextmanager
def interleaving() -> Iterator[None]:
    """Interleave after inductor's last reordering.

    Its own hook at that place, ``reorder_for_compute_comm_overlap``, also turns off the removal of
    slices that do nothing, and would hide the faults of that.
    """
    from torch._inductor import memory

    reorder = memory.reorder_for_peak_memory
    memory.reorder_for_peak_memory = lambda *args, **keywords: interleave(
        reorder(*args, **keywords)
    )
    try:
        yield
    finally:
        memory.reorder_for_peak_memory = reorder
