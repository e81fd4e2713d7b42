"""Stands for torch on three GPUs. FAULT is STEP:ORDINAL:KIND."""
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace as Namespace

current = -1
assert os.getcwd() not in map(os.path.abspath, sys.path), "the working directory is on sys.path"
print("noise with no newline", end="", flush=True)


def reach(step):
    where, _, kind = os.environ.get("FAULT", "").rpartition(":")
    if where != f"{step}:{current}":
        return False
    with open("helper.pid", "w") as file:
        helper = subprocess.Popen([sys.executable, "-I", "-c", "import time; time.sleep(60)"],
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        file.write(str(helper.pid))
    if kind == "raise":
        raise RuntimeError("\nit broke badly\nadvice")
    if kind == "signal":
        print("\nlast words", flush=True)
        os.kill(os.getpid(), signal.SIGTERM)
    if kind == "quit":
        os._exit(0)
    if kind == "hang":
        time.sleep(60)
    return True


class Tensor:
    def __init__(self, value=1):
        self.value = value

    grad = property(lambda self: Tensor(392))
    mean = sum = backward = lambda self: self
    item = lambda self: self.value
    __add__ = lambda self, other: Tensor(3)
    __mul__ = lambda self, other: self
    __matmul__ = lambda self, other: Tensor(float("nan") if reach("matmul") else 64)


def set_device(ordinal):
    global current
    current = ordinal


ones = eye = lambda *shape, **options: Tensor()
inverse = lambda matrix: reach("solver") or Tensor(32)
nn = Namespace(functional=Namespace(conv2d=lambda image, weight: reach("convolution") or Tensor(72)))
cuda = Namespace(init=lambda: None, device_count=lambda: 0 if reach("count") else 3, set_device=set_device,
                 get_device_properties=lambda i: Namespace(name=f"gpu{i}"))
version = Namespace(cuda=None if reach("import") else "12.1")
compile = lambda function: function


def all_reduce(parts):
    assert os.environ["NCCL_SOCKET_IFNAME"] == "=lo" and "NCCL_COMM_ID" not in os.environ
    reach("all-reduce")
    for part in parts:
        part.value = len(parts)


_C = Namespace(_nccl_all_reduce=None)
cuda.nccl = sys.modules["torch.cuda.nccl"] = Namespace(all_reduce=all_reduce)
_inductor = Namespace(config=Namespace())
sys.modules["torch._inductor.config"] = _inductor.config
