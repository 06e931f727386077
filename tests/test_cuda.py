"""What CUDA targets do differently, on mock devices."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from helpers import card, result

import xcompat
from xcompat import machine
from xcompat.reports.repro.script import script
from xcompat.runner import pool
from xcompat.runner.environment import environment
from xcompat.runner.options import Options
from xcompat.runner.protocol import Task
from xcompat.targets import parse_target


@pytest.fixture
def fake_cupy(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).with_name("fake_gpu"))


def test_a_ruined_context_costs_only_the_calls_that_ruin_it(fake_cupy):
    functions = ["sin", "tan", "negative"]
    made = xcompat.run("cupy-native", functions=functions, dtypes="float32", jobs=1)
    assert {r.key: r.cause for r in made.results if r.failed and r.level == "must"} == {
        "sin/float32/rank-0": "leaves the device unusable",
    }
    assert not [r.id for r in made.results if r.unjudged]
    assert made.targets[0].settings["transfers"] == "bit-exact"
    hardware = made.targets[0].runs[0].hardware
    assert [hardware[key] for key in ("gpu", "compute capability", "cuda")] == [
        "Mock",
        "9.0",
        "13.2",
    ]


def test_a_context_that_a_graph_ruins_is_noticed(fake_cupy, library):
    name = library(
        """
        from xcompat.adapters.compilers import DecoratorCompiler
        from xcompat.adapters.libraries.cupy import CupyAdapter

        class Batching(DecoratorCompiler):
            graph_size = 80

        class ADAPTER(CupyAdapter):
            modes = {"graph": "graphs.record"}
            def wrapped(self):
                self.native = __import__("cupy")
                return self.native
            def make_compiler(self):
                return Batching(lambda function: function)
        """,
        name="graphs",
    )
    made = xcompat.run(f"{name}:cuda:graph", functions=["sin", "tan"], dtypes="float32", jobs=1)
    found = {r.key: r for r in made.results}
    assert found["sin/float32/rank-0"].cause == "leaves the device unusable"
    assert found["sin/float32/values"].status == found["tan/float32/values"].status == "pass"
    assert not [r.id for r in made.results if r.unjudged]


@pytest.mark.parametrize(("gibibytes", "workers"), [(0, 4), (1, 1), (6, 3), (80, 6)])
def test_workers_on_one_gpu_follow_its_memory(fake_cupy, monkeypatch, gibibytes, workers):
    monkeypatch.setattr(machine, "gpu_memory", lambda: gibibytes * 2**30)
    with pool.Pool(Options().settings(), 6) as running:
        running.open([parse_target("cupy-native")], spares=True)
        assert len(running._workers) == workers


def test_eager_targets_run_first(library):
    name = library("""
        from xcompat.adapters.generic import GenericAdapter
        class ADAPTER(GenericAdapter):
            modes = {"jit": "copy.copy"}
    """)
    targets = [parse_target(f"{name}:cpu:jit"), parse_target(name)]
    with pool.Pool(Options().settings(), 1) as running:
        running.open(targets)
        running.handshakes()
        tasks = [(t, Task(str(t), f, [("float32",)])) for t in targets for f in ("sin", "cos")]
        modes = [job.task.target.rpartition(":")[2] for job in running.run(tasks)]
    assert modes == ["eager", "eager", "jit", "jit"]


MOCK_TORCH = """
    import torch
    torch.version.cuda = "13.0"
    torch.cuda.device_count, torch.cuda.is_available = lambda: 2, lambda: True
    torch.cuda.set_device = lambda index: print("current device", index)
    def ones(*args, device):
        raise RuntimeError("no kernel image is available")
    torch.ones = ones
"""
MOCK_JAX = """
    import jax
    jax.devices = lambda kind=None, cpu=jax.devices(): cpu * 2
    def device_put(*args):
        raise RuntimeError("no kernel image is available")
    jax.device_put = device_put
"""


@pytest.mark.parametrize(
    ("target", "mock"), [("torch:cuda1", MOCK_TORCH), ("jax:cuda", MOCK_JAX)], ids=["torch", "jax"]
)
def test_a_card_that_runs_no_kernel_is_refused(target, mock):
    code = textwrap.dedent(mock) + textwrap.dedent(f"""
        from xcompat.adapters import open_adapter
        from xcompat.targets import parse_target
        open_adapter(parse_target({target!r}), "2025.12")
    """)
    variables = os.environ | {"JAX_PLATFORMS": "cpu"}
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=variables
    )
    assert "Unavailable: " in done.stderr
    assert "cannot run a kernel on this device: no kernel image" in done.stderr
    assert ("current device 1" in done.stdout) == target.startswith("torch")


def test_kernel_caches_are_private(tmp_path):
    variables = environment(parse_target("torch:cuda"), tmp_path)
    assert Path(variables["PYTORCH_KERNEL_CACHE_PATH"]).parent == tmp_path
    assert variables["JAX_PERSISTENT_CACHE_ENABLE_XLA_CACHES"] == "none"


@pytest.mark.parametrize(
    ("target", "line"),
    [
        ("jax:cpu:eager", 'jax.config.update("jax_platforms", "cpu")'),
        ("jax-native:cpu:jit", 'jax.config.update("jax_platforms", "cpu")'),
        ("torch:cuda1:eager", "torch.cuda.set_device(1)"),
        ("cupy:cuda1:eager", "cupy.cuda.Device(1).use()"),
    ],
)
def test_a_reproducer_picks_its_device(target, line):
    made = card(result(f"{target}/sin/float32/t", "error"))
    assert line in script(made.results[0], made.targets[0]).splitlines()
