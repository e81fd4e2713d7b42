package env

// Library is a compiled file that holds CUDA kernels, or is too damaged to tell.
type Library struct {
	// Path is relative to the folder on Python's search path where it lies in one: "torch/lib/libtorch_cuda.so".
	Path string `json:"path"`
	// Package is the package that it belongs to, if any.
	Package string `json:"package,omitempty"`
	// Given marks a file that the user named, or one in a wheel that the user named.
	Given bool `json:"given,omitempty"`
	// KernelSets has the largest set first, and relocatable code last.
	KernelSets []KernelSet `json:"kernel_sets"`
	// Damage says why the kernels could not be read.
	Damage string `json:"damage,omitempty"`
	Origin
}

// KernelSet counts the fatbin containers that hold the same targets. Targets are written "9.0", "9.0a" and "10.0f".
type KernelSet struct {
	Cubins []string `json:"cubins"`
	PTX    []string `json:"ptx"`
	// ISA is the version of the PTX, which the driver must know in order to compile it.
	ISA string `json:"ptx_isa,omitempty"`
	// Relocatable marks an input of the device linker, which the driver links anew where the linked cubins do not fit.
	Relocatable bool `json:"relocatable,omitempty"`
	// Empty marks the container with no kernels that nvcc adds as it links, perhaps for other targets than the code's.
	Empty bool `json:"empty,omitempty"`
	Count int  `json:"count"`
}
