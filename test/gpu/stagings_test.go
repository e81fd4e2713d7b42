//go:build gpu && linux

package gpu

// staging is one state of the machine.
type staging struct {
	name string
	// measured is what the job did on a one-GPU machine with a system CUDA, cuDNN and NCCL. Elsewhere it may differ.
	measured outcome
	stage    func(*scene)
	// freeMiB is the GPU memory that another process leaves, if there is one.
	freeMiB int
}

type outcome string

const (
	runs  outcome = "runs"
	fails outcome = "fails"
)

var stagings = []staging{
	{name: "nothing", measured: runs},
	// Two controls, which show that the means of staging do no harm themselves.
	{name: "nothing-removed", measured: runs, stage: without()},
	{name: "visible-0", measured: runs, stage: set(visibleDevices, "0")},

	{name: "toolkit-lib64", measured: runs, stage: toolkitLibraries},
	{name: "visible-0-1", measured: runs, stage: set(visibleDevices, "0,1")},
	{name: "visible-empty", measured: fails, stage: set(visibleDevices, "")},
	{name: "visible-1", measured: fails, stage: set(visibleDevices, "1")},
	{name: "visible-all", measured: fails, stage: set(visibleDevices, "all")},
	{name: "stub-libcuda", measured: fails, stage: stubDriver},
	{name: "force-ptx-jit", measured: fails, stage: set("CUDA_FORCE_PTX_JIT", "1")},

	{name: "hollow-libcudart", measured: runs, stage: hollowWheelLibrary("libcudart")},
	{name: "hollow-libcublas", measured: runs, stage: hollowWheelLibrary("libcublas")},
	{name: "hollow-libcublasLt", measured: runs, stage: hollowWheelLibrary("libcublasLt")},
	{name: "hollow-libcudnn", measured: runs, stage: hollowWheelLibrary("libcudnn")},
	{name: "hollow-libcusolver", measured: runs, stage: hollowWheelLibrary("libcusolver")},
	{name: "hollow-libnccl", measured: runs, stage: hollowWheelLibrary("libnccl")},
	{name: "hollow-libnvJitLink", measured: runs, stage: hollowWheelLibrary("libnvJitLink")},
	{name: "hollow-libcudnn_graph", measured: fails, stage: hollowWheelLibrary("libcudnn_graph")},
	{name: "hollow-libstdcxx", measured: fails, stage: hollow("libstdc++.so.6")},

	{name: "no-libcusparseLt", measured: fails, stage: without("nvidia/*/lib/libcusparseLt.so*")},
	{name: "no-cudnn", measured: runs, stage: without("nvidia/cudnn")},
	{name: "no-nccl", measured: runs, stage: without("nvidia/nccl")},
	{name: "no-cudnn-engines", measured: fails, stage: without("nvidia/cudnn/lib/libcudnn_engines_precompiled.so*")},
	{name: "no-torchvision-C", measured: fails, stage: without("torchvision/_C.so")},

	{name: "free-4096-MiB", measured: runs, freeMiB: 4096},
	{name: "free-1536-MiB", measured: runs, freeMiB: 1536},
	{name: "free-1024-MiB", measured: runs, freeMiB: 1024},
	{name: "free-768-MiB", measured: fails, freeMiB: 768},
	{name: "free-512-MiB", measured: fails, freeMiB: 512},
	{name: "free-256-MiB", measured: fails, freeMiB: 256},
}
