package script

import (
	"slices"
	"sync"

	"envcheck/internal/dataset"
)

// vocabulary is data/probe/installers.toml, which explains each key.
type vocabulary struct {
	Programs          []string
	TorchBackendIndex string   `toml:"torch_backend_index"`
	CUDACompiler      []string `toml:"cuda_compiler"`
	CUDARuntime       []string `toml:"cuda_runtime"`
	PipFlags          []string `toml:"pip_flags"`
	CondaFlags        []string `toml:"conda_flags"`
}

var installers = sync.OnceValue(func() (v vocabulary) {
	dataset.Decode("probe/installers.toml", &v)
	return v
})

// IsInstaller reports whether a program installs packages.
func IsInstaller(program string) bool { return slices.Contains(installers().Programs, program) }
