package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
)

var obstacleWords = map[env.Obstacle]struct{ is, symptom string }{
	env.FolderReadOnly: {"is on a read-only file system", "OSError: Read-only file system"},
	env.FolderDenied:   {"is closed to this user", "PermissionError: Permission denied"},
	env.FolderFull:     {"is on a full file system", "OSError: No space left on device"},
	env.FolderNoExec:   {"is mounted noexec", "failed to map segment from shared object"},
	env.FolderIsFile:   {"is not a folder", "NotADirectoryError, or FileExistsError"},
}

var cacheVariables = map[env.Builder]string{env.ByTriton: "TRITON_CACHE_DIR", env.ByInductor: "TORCHINDUCTOR_CACHE_DIR"}

// programWords has a program's name for people, and the way to get one.
var programWords = map[env.Tool]struct{ name, install, symptom string }{
	env.CCompiler:    {"a C compiler", "Install gcc, or set CC to a C compiler.", "Failed to find C compiler"},
	env.CXXCompiler:  {"a C++ compiler", "Install g++, or set CXX to a C++ compiler.", "No working C++ compiler found, or c++: not found"},
	env.Ninja:        {"ninja", "Install it (pip install ninja), and have the environment's bin folder on PATH.", "Ninja is required to load C++ extensions"},
	env.LoaderConfig: {"ldconfig to find libcuda", "Set TRITON_LIBCUDA_PATH to the folder that holds libcuda.so.1.", "No such file or directory: '/sbin/ldconfig'"},
	env.CUDACompiler: {"nvcc", "Install the CUDA toolkit (a devel image, or conda's cuda-nvcc), and point CUDA_HOME at it.", "CUDA_HOME environment variable is not set, or nvcc: not found"},
}

func (p *Pass) reportLack(lack env.Lack, at compiling) {
	var problem, seen, symptom, fix string
	switch lack.Tool {
	case env.TritonPackage:
		problem, seen = "needs triton on a GPU, and it is not installed", "no module triton is on Python's search path"
		if lack.Detail != "" {
			problem, seen = "needs triton on a GPU, and it cannot be imported", "import triton raises "+lack.Detail
		}
		symptom, fix = "Cannot find a working triton installation", "Install the triton that this torch asks for, or set TORCHDYNAMO_DISABLE=1 to run uncompiled."
	case env.PythonHeaders:
		problem, seen, symptom = "needs Python.h, which this Python lacks", lack.Sought+" is not there", "fatal error: Python.h: No such file or directory"
		release := "3"
		if p.Env.Python != nil && version.Minor(p.Env.Python.Version) != "" {
			release = version.Minor(p.Env.Python.Version)
		}
		fix = fmt.Sprintf("Install Python's headers (python%[1]s-dev or python%[1]s-devel), or use a Python from conda or uv.", release)
	case env.DriverLibrary:
		problem, seen = "will not find libcuda.so.1, which triton links with", "neither ldconfig -p nor LD_LIBRARY_PATH has it"
		if lack.Sought != "" {
			seen = "ldconfig -p lists " + lack.Sought + ", which is gone"
		}
		symptom, fix = "libcuda.so cannot found!", "Set TRITON_LIBCUDA_PATH to the folder that holds libcuda.so.1, or run ldconfig."
	case env.CacheFolder:
		words, variable := obstacleWords[lack.Obstacle], cmp.Or(cacheVariables[lack.For], "TORCH_EXTENSIONS_DIR")
		problem, seen, symptom = "cannot keep its code in "+lack.Sought, lack.Detail+" "+words.is, words.symptom
		fix = "Set " + variable + " to a folder that you can write to, and that is not mounted noexec."
	default:
		words := programWords[lack.Tool]
		problem, seen, symptom, fix = "needs "+words.name+", and finds none", lack.Sought+" is not on PATH", words.symptom, words.install
		if strings.Contains(lack.Sought, "/") {
			seen = lack.Sought + " is not there"
		}
		if lack.Variable != "" {
			problem, seen = fmt.Sprintf("needs %s, and %s leads to none", words.name, lack.Variable), fmt.Sprintf("%q is no program", lack.Sought)
			symptom, fix = "No such file or directory, or not found", fmt.Sprintf("Unset %s, or point it at one program that is there.", lack.Variable)
			if strings.HasPrefix(lack.Variable, "CUDA_") {
				fix = fmt.Sprintf("Unset %s, or point it at a CUDA toolkit that has bin/nvcc.", lack.Variable)
			}
		}
	}
	subject := string(lack.Tool)
	if lack.Tool == env.TritonPackage { // the job needs it without importing it
		subject = at.compiler()
	}
	f := at.finding(subject, at.compiler()+" "+problem)
	source := env.Origin{Source: lack.Variable}
	if lack.Variable == "" {
		source.Source = "the job's environment"
	}
	f.Evidence, f.Symptom, f.Fix = append(f.Evidence, fact(source, "%s", seen)), symptom, fix
	f.Follows = func(root Finding) bool {
		return root.Subject == string(lack.Tool) && slices.Contains([]string{"import-error", "missing-package", "library-load"}, root.Rule)
	}
	p.reportAbout(f)
}
