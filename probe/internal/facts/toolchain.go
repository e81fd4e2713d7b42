package facts

import (
	"fmt"
	"slices"

	"envcheck/probe/env"
	"envcheck/probe/internal/secrets"
)

// checkToolchain refuses a lack that no rule could word.
func checkToolchain(job *env.Job) error {
	if job == nil || job.Toolchain == nil {
		return nil
	}
	builders := []env.Builder{env.ByTriton, env.ByInductor, env.ByInductorOnCPU, env.ByExtension, env.ByCUDAExtension}
	tools := []env.Tool{
		env.TritonPackage, env.CCompiler, env.CXXCompiler, env.CUDACompiler, env.Ninja, env.PythonHeaders, env.DriverLibrary, env.LoaderConfig, env.CacheFolder,
	}
	obstacles := []env.Obstacle{env.FolderReadOnly, env.FolderDenied, env.FolderFull, env.FolderNoExec, env.FolderIsFile}
	for i, lack := range job.Toolchain.Lacks {
		const format = "job.toolchain.lacks[%d].%s: %s is none of %q"
		switch {
		case !slices.Contains(builders, lack.For):
			return fmt.Errorf(format, i, "for", secrets.Excerpt(string(lack.For)), builders)
		case !slices.Contains(tools, lack.Tool):
			return fmt.Errorf(format, i, "tool", secrets.Excerpt(string(lack.Tool)), tools)
		case lack.Tool == env.CacheFolder && !slices.Contains(obstacles, lack.Obstacle):
			return fmt.Errorf(format, i, "obstacle", secrets.Excerpt(string(lack.Obstacle)), obstacles)
		}
	}
	return nil
}
