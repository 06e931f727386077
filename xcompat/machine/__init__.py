"""Facts about this machine, and keeping its private ones out of a scorecard.

noxfile.py imports this package before anything is installed, so it uses the standard library only.
"""

from xcompat.machine.cpu import cores, hardware
from xcompat.machine.gpu import cuda_driver, cuda_to_install, gpu_memory
from xcompat.machine.privacy import MESSAGE_LIMIT, publishable

__all__ = [
    "MESSAGE_LIMIT",
    "cores",
    "cuda_driver",
    "cuda_to_install",
    "gpu_memory",
    "hardware",
    "publishable",
]
