# The kinds of faults.sh behind other launchers, wrappers, frameworks and values. As root: bash shapes.sh ENVCHECK [PATTERN].
here=$(realpath "$(dirname "$0")")
. "$here/harness.sh"
. "$here/shapes_jobs.sh"
seconds=60
module="python3 -m torch.distributed.run --master_addr=127.0.0.1 --local_addr=127.0.0.1"
accelerate="accelerate launch --num_machines 1 --main_process_ip 127.0.0.1"
read_only='mkdir ro; mount -t tmpfs -o ro tmpfs ro'
hold 29500

# Ranks and numbered devices. The slowest jobs come first.
try healthy-lightning : python3 fit_on_1.py
try lightning-two-devices : python3 fit_on_2.py
try healthy-accelerate : $accelerate --num_processes 1 accelerated.py
try accelerate-two-ranks : $accelerate --multi_gpu --num_processes=2 --main_process_port 29701 accelerated.py
try healthy-module-rank-per-gpu : $module --master_port=29702 --nproc_per_node=gpu guarded.py
try module-two-ranks : $module --master_port=29703 --nproc_per_node=2 guarded.py
try ranks-from-variable : env PET_NPROC_PER_NODE=2 $run1 --master-port 29704 guarded.py
try gloo-ranks-share-a-gpu : $run1 --master-port 29705 --nproc-per-node 2 on_gloo.py
try second-gpu : python3 second_gpu.py
try second-gpu-cupy : python3 second_gpu_cupy.py
try healthy-second-gpu-if-there : python3 second_gpu_if_there.py
try script-hides-gpu : python3 hides_gpu.py
try script-shows-gpu 'export CUDA_VISIBLE_DEVICES=3' python3 shows_gpu.py

# Compiling at run time.
try arch-list-commas : env TORCH_CUDA_ARCH_LIST=8.0,9.0 python3 ext.py
try arch-list-sm 'export TORCH_CUDA_ARCH_LIST=sm_90' python3 ext.py
try arch-list-family 'export TORCH_CUDA_ARCH_LIST=Hopper' python3 ext.py
try cxx-names-nothing 'export CXX=g++-4.9' python3 ext.py
try cxx-unused-by-triton 'export CXX=g++-4.9' python3 kernel.py
try healthy-triton : python3 kernel.py
try triton-cc-names-nothing : env CC=gcc-4.9 python3 kernel.py
try triton-home-read-only "$read_only; unset TRITON_CACHE_DIR; export TRITON_HOME=\$PWD/ro" python3 kernel.py
try triton-home-overridden "$read_only; export TRITON_HOME=\$PWD/ro" python3 kernel.py

# Interfaces and ports. Unlike NCCL, gloo needs every interface of its list.
try gloo-no-such-interface 'export GLOO_SOCKET_IFNAME=ens99' $run1 --master-port 29706 on_gloo.py
try gloo-one-bad-interface : env GLOO_SOCKET_IFNAME=lo,ens99 $module --master_port=29707 on_gloo.py
try gloo-interface-unused 'export GLOO_SOCKET_IFNAME=ens99' $run1 --master-port 29708 guarded.py
try nccl-interface-under-gloo 'export NCCL_SOCKET_IFNAME=ens99' $run1 --master-port 29709 on_gloo.py
try wrapper-breaks-interface : sh over_lo0.sh 29710
try wrapper-repairs-interface 'export NCCL_SOCKET_IFNAME=ens99' ./over_lo.sh 29711
try default-port-taken : $module --nproc_per_node=1 guarded.py
try default-port-standalone : torchrun --standalone --local-addr 127.0.0.1 guarded.py
try script-port-taken : python3 own_store.py
try script-port-overridden : env MASTER_PORT=29712 python3 own_store.py

# Shared memory and device nodes.
try shm-1m-workers 'mount -t tmpfs -o size=1m tmpfs /dev/shm' python3 workers_2.py
try shm-read-only-workers 'mount -t tmpfs -o ro tmpfs /dev/shm' python3 workers_2.py
try shm-1m-no-workers 'mount -t tmpfs -o size=1m tmpfs /dev/shm' python3 workers_0.py
try uvm-masked-cupy 'mount --bind /dev/null /dev/nvidia-uvm' python3 on_cupy.py
try uvm-tools-masked-cupy 'mount --bind /dev/null /dev/nvidia-uvm-tools' python3 on_cupy.py

# JAX's variables.
try xla-unknown-flag 'export XLA_FLAGS=--xla_gpu_autotune_levle=0' python3 on_jax.py
try xla-flag-without-dashes : env XLA_FLAGS=xla_gpu_autotune_level=0 python3 on_jax.py
try healthy-jax-variables 'export XLA_FLAGS=--xla_gpu_autotune_level=0 JAX_PLATFORMS=cuda,cpu' python3 on_jax.py
try jax-variables-unused 'export XLA_FLAGS=--xla_gpu_autotune_levle=0 JAX_PLATFORMS=rocm' python3 small.py
try jax-platform-absent : bash -c 'JAX_PLATFORMS=rocm python3 on_jax.py'
try jax-platforms-with-blank 'export JAX_PLATFORMS="cuda, cpu"' python3 on_jax.py
try script-repairs-jax 'export JAX_PLATFORMS=rocm' python3 repairs_jax.py

# The allocator's settings.
try wrapper-breaks-allocator : ./sets_alloc.sh
try script-breaks-allocator : python3 -u sets_alloc.py
try allocator-no-such-backend : env PYTORCH_ALLOC_CONF=backend:async python3 -m small
try script-only-defaults-allocator 'export PYTORCH_CUDA_ALLOC_CONF=max_split_size:128' python3 defaults_alloc.py
try script-repairs-allocator 'export PYTORCH_CUDA_ALLOC_CONF=max_split_size:128' python3 repairs_alloc.py
try prefix-unsets-allocator 'export PYTORCH_CUDA_ALLOC_CONF=max_split_size:128' env -u PYTORCH_CUDA_ALLOC_CONF python3 small.py
finish
