package host

// SoftwareVariables are the environment variables that rules read, apart from those that hide GPUs.
var SoftwareVariables = []string{
	"CUDA_FORCE_PTX_JIT", "CUDA_DISABLE_PTX_JIT", "TORCH_CUDA_ARCH_LIST", "NCCL_P2P_DISABLE",
	"PYTORCH_SKIP_CUDNN_COMPATIBILITY_CHECK",
}
