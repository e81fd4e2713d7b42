# One fault after another, under plain commands. As root: bash faults.sh ENVCHECK [PATTERN]. harness.sh says what it prints.
. "$(dirname "$0")/harness.sh"

hold 29608
for j in train compiled loader on_jax on_cupy llm ext; do try healthy-$j : python3 $j.py; done
try healthy-ddp : $run1 --master-port 29601 --nproc-per-node 1 ddp.py
try uvm-masked 'mount --bind /dev/null /dev/nvidia-uvm' python3 train.py
try uvm-tools-masked 'mount --bind /dev/null /dev/nvidia-uvm-tools' python3 train.py
try gpu-node-masked 'for f in /dev/nvidia[0-9]*; do mount --bind /dev/null $f; done' python3 train.py
try ctl-masked 'mount --bind /dev/null /dev/nvidiactl' python3 train.py
try address-space-8g 'ulimit -v 8000000' python3 train.py
try address-space-32g 'ulimit -v 32000000' python3 train.py
try address-space-400g 'ulimit -v 400000000' python3 train.py
try memlock-64k 'ulimit -l 64' $run1 --master-port 29602 --nproc-per-node 1 ddp.py
try shm-64m-loader 'mount -t tmpfs -o size=64m tmpfs /dev/shm' python3 loader.py
try shm-64m-no-loader 'mount -t tmpfs -o size=64m tmpfs /dev/shm' python3 train.py
try device-order-typo 'export CUDA_DEVICE_ORDER=PCI_BUS' python3 train.py
try device-order-right 'export CUDA_DEVICE_ORDER=PCI_BUS_ID' python3 train.py
try alloc-conf-lower-case 'export PYTORCH_CUDA_ALLOC_CONF=expandable_segments:true' python3 train.py
try alloc-conf-equals 'export PYTORCH_CUDA_ALLOC_CONF=max_split_size_mb=128' python3 train.py
try alloc-conf-too-small 'export PYTORCH_CUDA_ALLOC_CONF=max_split_size_mb:16' python3 train.py
try alloc-conf-right 'export PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True,max_split_size_mb:128' python3 train.py
try two-ranks-one-gpu : $run1 --master-port 29603 --nproc-per-node 2 ddp.py
try nccl-no-such-interface 'export NCCL_SOCKET_IFNAME=ib7' $run1 --master-port 29604 --nproc-per-node 1 ddp.py
try nccl-one-good-interface 'export NCCL_SOCKET_IFNAME=ib7,lo' $run1 --master-port 29605 --nproc-per-node 1 ddp.py
try nccl-interface-unused 'export NCCL_SOCKET_IFNAME=ib7' python3 train.py
try nccl-net-ib-absent 'export NCCL_NET=IB' $run1 --master-port 29606 --nproc-per-node 1 ddp.py
try nccl-ib-disabled 'export NCCL_IB_DISABLE=1 NCCL_P2P_DISABLE=1' $run1 --master-port 29607 --nproc-per-node 1 ddp.py
try port-taken : $run1 --master-port 29608 --nproc-per-node 1 ddp.py
try system-nccl-preloaded "export LD_PRELOAD=$(ls /usr/lib/x86_64-linux-gnu/libnccl.so.2)" $run1 --master-port 29609 --nproc-per-node 1 ddp.py
try system-cudnn-first "export LD_LIBRARY_PATH=/usr/lib/x86_64-linux-gnu:$base" python3 train.py
try system-cudnn-preloaded "export LD_PRELOAD=/usr/lib/x86_64-linux-gnu/libcudnn.so.9" python3 train.py
try cc-names-nothing 'export CC=/opt/gcc-9/bin/gcc' python3 compiled.py
try cc-unused 'export CC=/opt/gcc-9/bin/gcc' python3 train.py
try no-python-headers "mount -t tmpfs tmpfs $(python3 -c 'import sysconfig;print(sysconfig.get_path("include"))')" python3 compiled.py
try triton-cache-read-only 'mkdir -p ro; mount -t tmpfs -o ro tmpfs ro; export TRITON_CACHE_DIR=$PWD/ro/c' python3 compiled.py
try triton-cache-noexec 'mkdir -p nx; mount -t tmpfs -o noexec tmpfs nx; export TRITON_CACHE_DIR=$PWD/nx' python3 compiled.py
try cuda-home-gone 'export CUDA_HOME=/usr/local/cuda-11.8' python3 ext.py
try arch-list-other-gpu 'export TORCH_CUDA_ARCH_LIST=8.0' python3 ext.py
try arch-list-dropped 'export TORCH_CUDA_ARCH_LIST="7.0;9.0"' python3 ext.py
try arch-list-ptx 'export TORCH_CUDA_ARCH_LIST=8.0+PTX' python3 ext.py
try jax-on-cpu 'export JAX_PLATFORMS=cpu' python3 on_jax.py
try shadowed-by-file 'echo "x = 1" >torch.py' python3 train.py
try shadowed-by-empty-folder 'mkdir -p torch' python3 train.py
site s1; rm $s/sympy $s/sympy-*; try no-sympy "$use" python3 train.py
site s2; rm $s/typing_extensions*; try no-typing-extensions "$use" python3 train.py
site s3; rm $s/PIL $s/pillow*; try no-pillow "$use" python3 train.py
site s4 'tokenizers-*'; relabel tokenizers 0.15.2; try old-tokenizers "$use" python3 llm.py; try old-tokenizers-unused "$use" python3 train.py
site s5 'huggingface_hub-*'; relabel huggingface_hub 0.20.3; try old-hub "$use" python3 llm.py
site s6 'fsspec-*'; relabel fsspec 0.8.0; try old-fsspec-harmless "$use" python3 train.py
site s7; rm $s/jax_cuda13_plugin*; try jax-no-plugin "$use" python3 on_jax.py; try jax-no-plugin-unused "$use" python3 train.py
site s8; rm $s/jax_plugins $s/jax_cuda13_*; try jax-cpu-only "$use" python3 on_jax.py
site s9 torch nvidia; cut_short torch/lib/libtorch_cuda.so 50M; try torch-cut-short "$use" python3 train.py
site s10 torch nvidia; cut_short nvidia/cudnn/lib/libcudnn_ops.so.9 1M; cut_short nvidia/cudnn/lib/libcudnn_engines_precompiled.so.9 1M; try cudnn-cut-short "$use" python3 train.py
site s11 torch nvidia; rm $s/torch/lib/libtorch_global_deps.so; try no-global-deps "$use" python3 train.py
site s12; rm $s/triton $s/triton-*; try no-triton "$use" python3 compiled.py; try no-triton-unused "$use" python3 train.py
site s13; rm $s/torch; try only-metadata-left "$use" python3 train.py
site s14 numpy; f=$(echo $s/numpy/_core/_multiarray_umath*.so); mv $f ${f/cpython-312/cpython-310}; try numpy-for-another-python "$use" python3 train.py
site s15 torch; f=$(echo $s/torch/_C.cpython*.so); mv $f ${f/cpython-312/cpython-310}; try torch-for-another-python "$use" python3 train.py
site s16 torch torchaudio nvidia; rm $s/torchaudio/lib/*.so; try broken-torchaudio-unused "$use" python3 train.py
finish
