"""What NVIDIA's driver says of the GPUs. No query creates a context, which takes memory."""

import ctypes
import os

#: CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR in cuda.h.
_MAJOR, _MINOR = 75, 76
#: The CUDA 13 builds of PyTorch and NVRTC have no code for older cards.
_OLDEST_FOR_CUDA_13 = (7, 5)


def _open_driver() -> ctypes.CDLL | None:
    try:
        driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return None
    return None if driver.cuInit(0) else driver


def _integer(driver: ctypes.CDLL, query: str, *arguments: int) -> int | None:
    """The answer to a query that fills in an int; None if it fails."""
    answer = ctypes.c_int()
    return None if getattr(driver, query)(ctypes.pointer(answer), *arguments) else answer.value


def _devices(driver: ctypes.CDLL) -> list[int]:
    count = _integer(driver, "cuDeviceGetCount") or 0
    devices = (_integer(driver, "cuDeviceGet", ordinal) for ordinal in range(count))
    return [device for device in devices if device is not None]


def cuda_driver() -> int:
    """The newest major version of CUDA that the driver runs; 0 with no driver or no GPU."""
    driver = _open_driver()
    if driver is None or not _integer(driver, "cuDeviceGetCount"):
        return 0
    return (_integer(driver, "cuDriverGetVersion") or 0) // 1000


def cuda_to_install() -> int:
    """The newest major version of CUDA that both the driver and every visible GPU can run."""
    version, driver = cuda_driver(), _open_driver()
    if driver is None or version < 13:
        return version
    for device in _devices(driver):
        major = _integer(driver, "cuDeviceGetAttribute", _MAJOR, device)
        minor = _integer(driver, "cuDeviceGetAttribute", _MINOR, device)
        if major and (major, minor or 0) < _OLDEST_FOR_CUDA_13:
            return 12
    return version


def gpu_memory() -> int:
    """The total memory, in bytes, of the smallest visible GPU; 0 if that is unknown."""
    driver = _open_driver()
    if driver is None:
        return 0
    sizes = []
    for device in _devices(driver):
        size = ctypes.c_size_t()
        failed = driver.cuDeviceTotalMem_v2(ctypes.pointer(size), device)
        sizes.append(0 if failed else size.value)
    return min(sizes, default=0)
