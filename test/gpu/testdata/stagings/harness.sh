# Sourced by a list of stagings, whose arguments are ENVCHECK [PATTERN]. Each staging starts a real job behind `envcheck run` and prints:
# its name, what the job does alone (runs, fails), what the gate did (starts, refuses), the gate's findings, the job's error.
# Nothing installed is touched: each staging has its own variables, site folder or mount namespace. All traffic stays on loopback.
set -u
ec=$(realpath "$1"); only=${2:-.}; w=$(mktemp -d) || exit; base=${LD_LIBRARY_PATH:-}; holders=; seconds=150
trap 'kill $holders 2>/dev/null; rm -rf "$w"' EXIT
mkdir $w/jobs; cd $w/jobs || exit
sp=$(python3 -c 'import site;print(site.getsitepackages()[0])')
export NCCL_SOCKET_IFNAME=lo GLOO_SOCKET_IFNAME=lo XLA_PYTHON_CLIENT_PREALLOCATE=false HF_HUB_OFFLINE=1 OMP_NUM_THREADS=1
cat >train.py <<'PY'
import torch, torchvision
x = torch.randn(8, 3, 32, 32, device='cuda'); net = torch.nn.Conv2d(3, 4, 3).cuda()
net(x).sum().backward(); torch.optim.SGD(net.parameters(), lr=.1).step(); torch.cuda.synchronize()
PY
cat >compiled.py <<'PY'
import torch
print(torch.compile(lambda x: (x.sin() + 1).sum())(torch.randn(999, device='cuda')))
PY
cat >ddp.py <<'PY'
import os, torch, torch.distributed as dist
torch.cuda.set_device(int(os.environ['LOCAL_RANK'])); dist.init_process_group('nccl')
x = torch.ones(9, device='cuda'); dist.all_reduce(x); torch.cuda.synchronize(); dist.destroy_process_group()
PY
cat >loader.py <<'PY'
import torch
for x, in torch.utils.data.DataLoader(torch.utils.data.TensorDataset(torch.rand(512, 3, 224, 224)), batch_size=64, num_workers=4, timeout=20): x.cuda()
PY
cat >on_jax.py <<'PY'
import jax, jax.numpy as jnp
x = jnp.ones((64, 64)); assert (x @ x).device.platform == 'gpu', 'Error: it ran on the CPU'
PY
cat >on_cupy.py <<'PY'
import cupy
x = cupy.ones((64, 64)); print((cupy.sin(x) @ x).sum())
PY
cat >llm.py <<'PY'
import torch
from transformers import GPT2Config, GPT2LMHeadModel
GPT2LMHeadModel(GPT2Config(n_layer=1)).cuda()(torch.ones(1, 4, dtype=torch.long, device='cuda'))
PY
cat >ext.py <<'PY'
import torch.utils.cpp_extension as e
m = e.load_inline('k', 'int go();', '#include <cuda_runtime.h>\n__global__ void k(){}\nint go(){k<<<1,1>>>();int r=cudaGetLastError();return r?r:cudaDeviceSynchronize();}',
                  no_implicit_headers=True, is_python_module=False)
import ctypes; code = ctypes.CDLL(m)._Z2gov(); assert code == 0, f'Error: CUDA error {code}'
PY
keep() { [ -z "${ENVCHECK_GPU_OUT:-}" ] || { mkdir -p "$ENVCHECK_GPU_OUT"; cp out "$ENVCHECK_GPU_OUT/$n.$1.log"; }; }
# hold PORT listens on it until the list ends. If another program has the port, the list stops, so that no job talks to that one.
hold() { local pid; read -r pid < <(exec python3 -S -c 'import os, socket, sys, time
s = socket.create_server(("127.0.0.1", int(sys.argv[1]))); print(os.getpid(), flush=True); os.close(2); time.sleep(900)' $1) || exit; holders+=" $pid"; }
# try NAME 'SHELL SET-UP' COMMAND...: the set-up runs in a mount namespace of its own.
try() { n=$1; setup=$2; shift 2; grep -qE "$only" <<<"$n" || return 0
  while [ "$(jobs -rp | wc -l)" -ge 12 ]; do sleep .2; done
  ( d=$w/run-$n; cp -r $w/jobs $d; cd $d
    staged() { TRITON_CACHE_DIR=$d/c1 TORCHINDUCTOR_CACHE_DIR=$d/c2 TORCH_EXTENSIONS_DIR=$d/c3 CUPY_CACHE_DIR=$d/c4 \
      timeout -k 5 $seconds unshare -m bash -c "$setup"$'\n''exec "$@"' - "$@" >out 2>&1 </dev/null; }
    staged $ec run -v -- "$@"; rc=$?; gate=starts; said=$(grep -oE '^(error|warning)\[[a-z-]+\]' out | sort -u | xargs)
    keep gate; [ $rc = 125 ] && { gate=refuses; staged "$@"; rc=$?; keep alone; }
    printf '%s\t%s\t%s\t%s\t%s\n' "$n" "$([ $rc = 0 ] && echo runs || echo fails)" $gate "$said" \
      "$([ $rc = 0 ] || { grep -E 'Error|error|Unknown|Unable|Invalid' out | grep -vE 'ChildFailed|error_file|errors|^ |envcheck' || echo "exit $rc"; } | tail -1 | cut -c1-200)" ) 2>/dev/null & }
# A bare `wait` would also wait for the holder of a port.
finish() { while [ -n "$(jobs -rp)" ]; do sleep .2; done; }
# A second site folder of links to the first; the folders named are real trees of links, so that files in them can be changed.
site() { d=$w/$1; shift; python3 -S -m venv --without-pip $d; s=$(echo $d/lib/python3*/site-packages); ln -s $sp/* $s/
  for e in "$@"; do for f in $sp/$e; do rm $s/${f##*/}; cp -as $f $s/; done; done; use="PATH=$d/bin:\$PATH"; }
relabel() { m=$(echo $s/$1-*.dist-info); sed "s/^Version: .*/Version: $2/" $m/METADATA >$w/m; rm $m/METADATA; mv $w/m $m/METADATA; mv $m $s/$1-$2.dist-info; }
cut_short() { f=$(readlink -f $s/$1); rm $s/$1; head -c $2 $f >$s/$1; }
run1="torchrun --nnodes 1 --master-addr 127.0.0.1 --local-addr 127.0.0.1"
