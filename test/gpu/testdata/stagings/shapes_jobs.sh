# The jobs of shapes.sh, besides those of the harness.
cat >guarded.py <<'PY'
import os
import torch
from torch import distributed as D

def main() -> None:
    device = torch.device('cuda', int(os.environ['LOCAL_RANK']))
    torch.cuda.set_device(device)
    D.init_process_group(backend='nccl')
    D.all_reduce(torch.ones(9, device=device))
    torch.cuda.synchronize()
    D.destroy_process_group()

if __name__ == '__main__':
    main()
PY
cat >on_gloo.py <<'PY'
import torch
from torch.distributed import all_reduce, destroy_process_group, init_process_group as join
BACKEND = 'gloo'
join(BACKEND)
all_reduce(torch.ones(9, device='cuda:0').cpu())
destroy_process_group()
PY
cat >own_store.py <<'PY'
import os
os.environ['MASTER_ADDR'] = '127.0.0.1'
os.environ.setdefault('MASTER_PORT', '29500')
import torch
torch.distributed.init_process_group('gloo', rank=0, world_size=1)
print(torch.ones(9).cuda().sum())
torch.distributed.destroy_process_group()
PY
cat >accelerated.py <<'PY'
import torch
from accelerate import Accelerator
accelerator = Accelerator()
print(accelerator.reduce(torch.ones(9, device=accelerator.device)))
PY
# The plugin keeps lightning from starting MPI to look for a cluster.
for count in 1 2; do cat >fit_on_$count.py <<PY
import lightning as L
import torch
from lightning.pytorch.plugins.environments import LightningEnvironment

class Model(L.LightningModule):
    def __init__(self) -> None:
        super().__init__()
        self.layer = torch.nn.Linear(4, 1)
    def training_step(self, batch: torch.Tensor) -> torch.Tensor:
        return self.layer(batch).sum()
    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), lr=.1)

if __name__ == '__main__':
    trainer = L.Trainer(accelerator='gpu', devices=$count, max_steps=1, barebones=True, plugins=[LightningEnvironment()])
    trainer.fit(Model(), torch.utils.data.DataLoader(torch.rand(8, 4), batch_size=4))
PY
done
for count in 0 2; do cat >workers_$count.py <<PY
import torch
from torch.utils.data import DataLoader as Loader

def main() -> None:
    for x in Loader(torch.rand(64, 3, 224, 224), batch_size=32, num_workers=$count, timeout=$((count * 5))):
        x.cuda()

if __name__ == '__main__':
    main()
PY
done
cat >kernel.py <<'PY'
import torch
import triton
import triton.language as tl

@triton.jit
def double(x, N: tl.constexpr):
    at = x + tl.arange(0, N)
    tl.store(at, tl.load(at) * 2)

x = torch.ones(64, device='cuda')
double[(1,)](x, N=64)
assert x.sum().item() == 128
PY
cat >small.py <<'PY'
import torch as T
print(T.ones(9, device='cuda').sum())
PY
cat >second_gpu.py <<'PY'
import torch
DEVICE = 'cuda:1'
print(torch.ones(9).to(DEVICE).sum())
PY
cat >second_gpu_if_there.py <<'PY'
import torch
x = torch.ones(9).to('cuda:1') if torch.cuda.device_count() > 1 else torch.ones(9).to('cuda:0')
print(x.sum())
PY
cat >second_gpu_cupy.py <<'PY'
import cupy as cp
with cp.cuda.Device(1):
    print(cp.ones(9).sum())
PY
# preface NEW OLD LINES writes a job that runs those lines first.
preface() { { printf '%s\n' "${@:3}"; cat $2; } >$1; }
preface sets_alloc.py small.py 'import os' "os.environ['PYTORCH_CUDA_ALLOC_CONF'] = 'expandable_segment:True'"
preface repairs_alloc.py small.py 'from os import environ' "environ['PYTORCH_CUDA_ALLOC_CONF'] = 'max_split_size_mb:128'"
preface defaults_alloc.py small.py 'import os' "os.environ.setdefault('PYTORCH_CUDA_ALLOC_CONF', 'max_split_size_mb:128')"
preface hides_gpu.py small.py 'import os' "os.environ['CUDA_VISIBLE_DEVICES'] = '3'"
preface shows_gpu.py small.py 'import os' "os.environ['CUDA_VISIBLE_DEVICES'] = '0'"
preface repairs_jax.py on_jax.py 'import os' "os.environ.pop('JAX_PLATFORMS', None)"
cat >sets_alloc.sh <<'SH'
#!/bin/bash
set -euo pipefail
THRESHOLD=80
export PYTORCH_CUDA_ALLOC_CONF="garbage_collection_threshold:${THRESHOLD}"
exec python3 small.py "$@"
SH
for interface in lo lo0; do cat >over_$interface.sh <<SH
#!/bin/sh
export NCCL_SOCKET_IFNAME="=$interface"
python3 -m torch.distributed.run --nnodes=1 --nproc_per_node=1 \\
  --master_addr=127.0.0.1 --local_addr=127.0.0.1 --master_port="\$1" guarded.py
SH
done
chmod +x ./*.sh
