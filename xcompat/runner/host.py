"""One target, opened: its adapter, what it has, and the cases to run on it."""

import os
import platform
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from pathlib import Path

from xcompat.adapters import adapter_class, probes
from xcompat.adapters.base import Adapter, Unavailable
from xcompat.adapters.capabilities import Capabilities
from xcompat.authoring import registry
from xcompat.machine import publishable
from xcompat.paths import PACKAGE, cache_dir
from xcompat.runner import namespace
from xcompat.runner.checking.task import CheckRunner
from xcompat.runner.environment import apply
from xcompat.runner.executor import Executor, raised
from xcompat.runner.plans.planner import Planner
from xcompat.runner.protocol import Phase, Progress, Ready, Refusal, Settings, Task
from xcompat.runner.searching import SearchRunner
from xcompat.runner.tasks import Mark, TaskRunner
from xcompat.scorecard.exclusions import exclusions
from xcompat.scorecard.model import Target
from xcompat.targets import BUILT_IN, TargetName


def refusal(target: TargetName, error: BaseException) -> Refusal:
    """Why a target cannot run, from what opening it raised."""
    found = raised(error)
    if isinstance(error, Unavailable):
        return Refusal(found.message)
    if isinstance(error, ModuleNotFoundError):
        if target.family in BUILT_IN:
            return Refusal(f"{error.name} is not installed; {BUILT_IN[target.family].install}")
        if f"{target.library}.".startswith(f"{error.name}."):
            return Refusal(found.message, unknown=True)
    return Refusal(f"its import failed: {found.types[0]}: {found.message}")


def _place(package: str) -> Path | None:
    """The folder of a top-level package, or the file of a top-level module."""
    fields = getattr(sys.modules.get(package), "__dict__", {})
    place = next(iter(fields.get("__path__", ())), None) or fields.get("__file__")
    return Path(place).absolute() if isinstance(place, str) else None


def _library_files(adapter: Adapter, imported: set[str]) -> list[Path]:
    """Where the library is, then what else opening it has imported, apart from Python itself."""
    own = [*adapter.modules, *sorted(imported), "numpy"]
    packages = dict.fromkeys(name.partition(".")[0] for name in own)
    places = (_place(name) for name in packages if name not in sys.stdlib_module_names)
    return [place for place in places if place and place != PACKAGE]


def _in_working_folder(place: Path) -> bool:
    installed = any(place.is_relative_to(sysconfig.get_path(k)) for k in ("purelib", "platlib"))
    return place.is_relative_to(Path.cwd()) and not installed


class Host:
    """Opening it imports the library, and raises what that raises."""

    def __init__(
        self, target: TargetName, settings: Settings, mark: Mark, *, interactive: bool = False
    ) -> None:
        self._settings, self._mark = settings, mark
        probes.excluded = exclusions(*settings.skips)
        before = set(sys.modules)
        kind = adapter_class(target)
        apply(kind.environment(target, cache_dir()), os.environ)
        self._adapter = kind(target, settings.api_version)
        self._adapter.start()
        capabilities = Capabilities(self._adapter)
        self._executor = Executor(self._adapter, capabilities, interactive=interactive)
        self._files = _library_files(self._adapter, set(sys.modules) - before)
        self._target, self._hardware = self._describe(), self._adapter.hardware()

    def _describe(self) -> Target:
        adapter, capabilities = self._adapter, self._executor.capabilities
        inexact = ", ".join(capabilities.inexact)
        settings = {
            **{name: publishable(str(value)) for name, value in adapter.settings().items()},
            "flushes subnormals": ", ".join(capabilities.flushed) or "no",
            "default dtypes": ", ".join(capabilities.defaults),
            "threads": os.environ.get("OMP_NUM_THREADS", ""),
            "transfers": f"not bit-exact for {inexact}" if inexact else "bit-exact",
        }
        is_plugin = adapter.target.family not in BUILT_IN
        local = bool(self._files) and _in_working_folder(self._files[0])
        return Target(
            name=str(adapter.target),
            versions={name: publishable(version) for name, version in adapter.versions().items()},
            module=adapter.place,
            compiler=adapter.modes.get(adapter.target.mode, "") if is_plugin else "",
            claimed_api_version=publishable(str(getattr(adapter.xp, "__array_api_version__", ""))),
            settings=settings,
            supported_dtypes=capabilities.supported,
            origin="working folder" if local else "installed",
            transfers=adapter.transfers(capabilities.usable) if is_plugin else None,
        )

    def load_cases(self) -> Ready:
        self._mark(Phase.OURS, 0, 0, 0)
        cases: list[registry.Case] = []
        problems: list[str] = []
        for folder in self._settings.cases:
            found, failed = registry.load(Path(folder), verbose=self._settings.verbose)
            cases += found
            problems += map(publishable, failed)
        self._planner = Planner(cases, self._settings)
        others = namespace.mapped_packages(self._adapter) | {"python": platform.python_version()}
        for package, version in others.items():
            self._target.versions.setdefault(package, version)
        files = list(map(str, self._files))
        return Ready(self._target, self._hardware, self._planner.catalogue(), problems, files)

    def run(self, task: Task) -> Iterator[Progress]:
        """Raises `WorkerUnusable` if a call has left the process so."""
        self._mark(Phase.OURS, 0, 0, 0)
        self._executor.limit_memory()
        try:
            if task.batch:
                yield from SearchRunner(self._executor, self._settings, task, self._mark).run()
            elif task.order:
                yield CheckRunner(self._executor, self._settings, task, self._mark).run()
            else:
                yield from TaskRunner(self._executor, self._planner, task, self._mark).run()
        except self._executor.interruptions:
            raise
        except Exception as error:
            if self._settings.verbose:
                traceback.print_exc()
            found = raised(error)
            what = f"{found.types[0]}: {found.message}"
            problem = f"error in xcompat, running {task.function}: {what}"
            yield Progress(problems=[problem], last=True)
