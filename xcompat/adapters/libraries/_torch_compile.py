"""torch.compile, with proof that compiled code ran."""

import contextlib
import pickle
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch._dynamo
from torch._dynamo import exc
from torch.utils._pytree import tree_leaves

from xcompat.adapters.base import Unavailable
from xcompat.adapters.compilers import Blame, Function, Graph, Ran, Unsupported, causes
from xcompat.adapters.libraries._inductor_order import interleaving

#: What loading a damaged entry of inductor's cache raises.
_DAMAGE = (OSError, ImportError, SyntaxError, EOFError, UnicodeError, pickle.UnpicklingError)


def _being_generated(error: BaseException) -> str:
    """The stacks of the operations that inductor was lowering, or writing a kernel for."""
    from torch._inductor.scheduler import SchedulerNode

    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        for value in list(frame.f_locals.values()):
            nodes = value.node.origins if type(value) is SchedulerNode else [value]
            stacks = (n.meta.get("stack_trace") for n in nodes if type(n) is torch.fx.Node)
            if found := " ".join(filter(None, stacks)):
                return found
    return ""


def _versions(arguments: list[Any]) -> list[int]:
    """How often each tensor has been written to."""
    return [x._version for x in arguments if isinstance(x, torch.Tensor)]


class TorchCompiler:
    #: Under inductor, a graph has a fixed cost of about twenty calls.
    graph_size = 120
    screens_eagerly = True
    reports_unsupported = True
    takes_other_arrays = takes_numbers = True

    def __init__(self, mode: str, backend: str, device: Any) -> None:
        torch._dynamo.config.suppress_errors = False
        # After each compilation, dynamo flushes the CPU's caches to time its guards for a log.
        # That takes longer than tracing a small graph, and has no bearing on the code it makes.
        if hasattr(torch._dynamo.guards, "profile_guard_manager"):
            torch._dynamo.guards.profile_guard_manager = lambda *_: 0.0
        self._backend = torch._dynamo.lookup_backend(backend)
        self.generates_code = mode == "inductor"
        self._writes_cpp = self.generates_code and device.type == "cpu"
        try:
            probe = self.build([lambda x: x * x + 1], lambda: None)
            [ran] = probe([[torch.ones(64, device=device)]])
        except Exception as error:
            needs = "Triton" if device.type == "cuda" else "a C++ compiler"
            hint = f" (it needs {needs})" if mode == "inductor" else ""
            cause = causes(error)[:2][-1]
            raise Unavailable(f"{mode} cannot compile{hint}: {cause}") from error
        if not ran.compiled:
            raise Unavailable("torch.compile is switched off, and would run eagerly")

    def blame(self, error: BaseException) -> Blame:
        chain = causes(error)
        if not any(isinstance(cause, exc.BackendCompilerFailed) for cause in chain):
            stacks = (getattr(cause, "real_stack", None) or () for cause in chain)
            return Blame(" ".join(f.filename for own in stacks for f in own), while_tracing=True)
        return Blame(next(filter(None, map(_being_generated, chain)), ""), while_tracing=False)

    def build(
        self, functions: Sequence[Function], on_compiled: Callable[[], None], dynamic: bool = False
    ) -> Graph:
        # Dynamo runs a code object eagerly after its eighth compilation, unless it is reset.
        torch._dynamo.reset()
        made: list[Any] = []
        # A call on its own, as each failure is in the end, is compiled just as a user's would be.
        ordering = (
            interleaving if self._writes_cpp and len(functions) > 1 else contextlib.nullcontext
        )

        def backend(module: Any, examples: Any) -> Function:
            with ordering():
                compiled = self._backend(module, examples)

            def counted(*arguments: Any) -> Any:
                on_compiled()
                made.append(compiled(*arguments))
                return made[-1]

            return counted

        def calls(arguments: list[list[Any]]) -> list[Any]:
            return [function(*given) for function, given in zip(functions, arguments)]  # noqa: B905

        graph = torch.compile(calls, backend=backend, fullgraph=True, dynamic=dynamic)

        def run(arguments: list[list[Any]]) -> list[Ran]:
            made.clear()
            versions = [_versions(given) for given in arguments]
            values = self._guarded(graph, arguments)
            outputs = {id(x) for x in tree_leaves(made)}
            ran = []
            for value, given, before in zip(values, arguments, versions, strict=True):
                is_output = any(id(x) in outputs for x in tree_leaves(value))
                wrote_input = bool(made) and before != _versions(given)
                ran.append(Ran(value, is_output or wrote_input))
            return ran

        return run

    def _guarded(self, graph: Function, arguments: list[list[Any]]) -> list[Any]:
        try:
            return list(graph(arguments))
        except (exc.Unsupported, exc.UserError) as error:
            raise Unsupported(f"graph break: {str(error).splitlines()[0]}") from error
        except Exception as error:
            chain = causes(error)
            if not (self.generates_code and any(isinstance(e, _DAMAGE) for e in chain)):
                # Dynamo's own message buries the cause under a dump of the graph.
                inner = [e for e in chain if not isinstance(e, exc.TorchDynamoException)]
                if inner and inner[0] is not error:
                    error.args = (str(inner[0]).partition("\n\n")[0],)
                raise
        from torch._inductor.utils import fresh_cache

        with fresh_cache():
            torch._dynamo.reset()
            return list(graph(arguments))
