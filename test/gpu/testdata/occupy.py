"""Leaves the given MiB free on the first GPU, prints what is free, and holds the rest until standard input ends."""
import ctypes
import sys

MIB = 1 << 20
cuda = ctypes.CDLL("libcuda.so.1")


def call(name: str, *arguments: object) -> None:
    status = getattr(cuda, name)(*arguments)
    if status:
        sys.exit(f"{name}: CUDA error {status}")


def free_mib() -> int:
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    call("cuMemGetInfo_v2", ctypes.byref(free), ctypes.byref(total))
    return free.value // MIB


context, block = ctypes.c_void_p(), ctypes.c_void_p()
call("cuInit", 0)
call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
call("cuCtxSetCurrent", context)
call("cuMemAlloc_v2", ctypes.byref(block), ctypes.c_size_t((free_mib() - int(sys.argv[1])) * MIB))
print(free_mib(), flush=True)
sys.stdin.read()
