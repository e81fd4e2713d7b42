package env

// Toolchain is what was looked at for a job that compiles as it runs.
type Toolchain struct {
	Lacks []Lack `json:"lacks,omitempty"`
	// Variables holds those that steer the compiling, as the job will see them.
	Variables map[string]string `json:"variables,omitempty"`
	// Unsettled names those that the job sets to what is not known, or may override in its source.
	Unsettled []string `json:"unsettled,omitempty"`
	// Targets is what the installed torch takes in TORCH_CUDA_ARCH_LIST, each with or without "+PTX".
	Targets []string `json:"targets,omitempty"`
	// TargetNames holds the words that it first replaces there, in its order.
	TargetNames []TargetName `json:"target_names,omitempty"`
}

// TargetName is a word such as "Ampere", and the list that it stands for.
type TargetName struct {
	Name    string `json:"name"`
	Targets string `json:"targets"`
}

// Lack is something that one way of compiling needs, and will not find or cannot use.
type Lack struct {
	For  Builder `json:"for"`
	Tool Tool    `json:"tool"`
	// Sought is the path, or the names on PATH, that were tried, and Variable is what chose it.
	Sought   string `json:"sought,omitempty"`
	Variable string `json:"variable,omitempty"`
	// Obstacle is set for a CacheFolder.
	Obstacle Obstacle `json:"obstacle,omitempty"`
	// Detail is the folder that has the Obstacle, or the exception that importing triton raises.
	Detail string `json:"detail,omitempty"`
	// Cached is set where an earlier build is at hand, with which the job may do without.
	Cached bool `json:"cached,omitempty"`
}

// Builder is a way of compiling at run time.
type Builder string

// The ways of compiling at run time.
const (
	ByTriton        Builder = "triton"
	ByInductor      Builder = "inductor"     // torch.compile, on any device
	ByInductorOnCPU Builder = "inductor-cpu" // torch.compile, for tensors on the CPU
	ByExtension     Builder = "extension"    // torch.utils.cpp_extension
	ByCUDAExtension Builder = "cuda-extension"
)

// Tool is a thing that compiling needs.
type Tool string

// The things that compiling needs.
const (
	TritonPackage Tool = "triton"
	CCompiler     Tool = "c-compiler"
	CXXCompiler   Tool = "c++-compiler"
	CUDACompiler  Tool = "nvcc"
	Ninja         Tool = "ninja"
	PythonHeaders Tool = "python-headers"
	DriverLibrary Tool = "libcuda"
	LoaderConfig  Tool = "ldconfig"
	CacheFolder   Tool = "cache"
)

// Obstacle is why a folder cannot hold compiled code.
type Obstacle string

// The reasons why a folder cannot hold compiled code.
const (
	FolderReadOnly Obstacle = "read-only"
	FolderDenied   Obstacle = "denied"
	FolderFull     Obstacle = "full"
	FolderNoExec   Obstacle = "noexec"
	FolderIsFile   Obstacle = "not-a-folder"
)
