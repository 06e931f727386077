"""`xcompat targets`."""

from importlib.metadata import entry_points

from xcompat import machine
from xcompat.adapters import ENTRY_POINTS
from xcompat.reports import formatting, tables
from xcompat.runner.options import Options, items
from xcompat.runner.pool import Pool
from xcompat.runner.protocol import Ready, Refusal
from xcompat.runner.session import installed
from xcompat.targets import BUILT_IN, TargetName, parse_target


def _candidates() -> dict[TargetName, Refusal | None]:
    """The built-in and plugged-in targets, with a refusal where none needs to be started for it."""
    found: dict[TargetName, Refusal | None] = {}
    no_gpu = None if machine.cuda_driver() else Refusal("no NVIDIA GPU with a driver was found")
    for library, adapter in BUILT_IN.items():
        absent = None if installed(library) else Refusal(f"not installed; {adapter.install}")
        for device in adapter.devices:
            refusal = absent or (no_gpu if device == "cuda" else None)
            for mode in ["eager"] if refusal else ["eager", *adapter.modes]:
                found[TargetName(library, device, mode)] = refusal
    return found | {parse_target(entry.name): None for entry in entry_points(group=ENTRY_POINTS)}


def show(names: list[str]) -> int:
    known = dict.fromkeys(map(parse_target, items(names))) or _candidates()
    with Pool(Options().settings(), machine.cores()) as pool:
        pool.open([target for target, refusal in known.items() if not refusal])
        handshakes = pool.handshakes()
    rows = [["target", "runs", ""]]
    for target, refusal in known.items():
        handshake = refusal or handshakes[target]
        if isinstance(handshake, Ready):
            rows.append([str(target), "yes", formatting.versions(handshake.target)])
        else:
            rows.append([str(target), "no", handshake.reason])
    print(*tables.table(rows), sep="\n")
    if not names:
        print(
            "\nLIBRARY-native runs wherever LIBRARY does. Any importable module is a library too."
        )
    return 2 if names and any(row[1] == "no" for row in rows) else 0
