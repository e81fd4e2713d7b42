package toolkit

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"envcheck/probe/internal/host"
	"envcheck/probe/internal/host/hosttest"
)

type files = hosttest.Files

func summary(r Result) string {
	var words []string
	if r.Toolkit != nil {
		words = append(words, "cuda="+r.Toolkit.Version+"@"+r.Toolkit.Path)
		if r.Toolkit.RuntimeOnly {
			words = append(words, "runtime")
		}
	}
	if r.CuDNN != nil {
		words = append(words, "cudnn="+r.CuDNN.Version)
	}
	if r.GCC != nil {
		words = append(words, "gcc="+r.GCC.Version)
	}
	if r.Libc != "" {
		words = append(words, "libc="+r.Libc)
	}
	return strings.Join(words, " ")
}

func TestFromFiles(t *testing.T) {
	toolkits := files{
		"/a/bin/nvcc": "", "/a/version.json": `{"cuda": {"version": "12.1.1"}, "cuda_nvcc": {"version": "12.1.105"}}`,
		"/b/bin/nvcc": "", "/b/version.txt": "CUDA Version 10.2.89\r\n",
		"/c/bin/nvcc": "", "/c/version.json": "{", "/c/targets/x/include/cuda.h": "#define CUDA_VERSION 11080\n",
		"/r/lib64/libcudart.so.11.0": "-> libcudart.so.11.8.89", "/r/lib64/libcudart.so.11.8.89": "", "/usr/local/cuda": "-> /r",
	}
	compilers := files{
		"/usr/bin/gcc": "-> x86_64-linux-gnu-gcc-12", "/usr/bin/x86_64-linux-gnu-gcc-12": "binary", "/usr/bin/g++-9": "binary",
		"/usr/bin/clang": "binary", "/usr/bin/cc": "-> clang", "/m/bin/gcc": "binary", "/m/lib/gcc/x/13.2.0/": "",
		"/two/bin/gcc": "binary", "/two/lib/gcc/x/8/": "", "/two/lib/gcc/x/9/": "",
		"/k/bin/nvcc": "", "/k/version.txt": "CUDA Version 10.1", "/k/bin/gcc": "-> /usr/bin/g++-9",
	}
	header := func(major int) string {
		return fmt.Sprintf("#define CUDNN_MAJOR %d\n#define CUDNN_MINOR 1\n#define CUDNN_PATCHLEVEL 0\n", major)
	}
	cudnn := files{
		"/usr/lib64/libcudnn.so.9": "-> libcudnn.so.9.3.0", "/usr/lib64/libcudnn.so.9.3.0": "", "/usr/lib64/libcudnn.so.7": "",
		"/n/lib/libcudnn.so.8": "", "/n/include/cudnn_version.h": header(8), "/o/lib/libcudnn.so.8": "", "/o/include/cudnn.h": header(7),
		"/d/lib/x-linux-gnu/libcudnn.so.8": "", "/d/include/x-linux-gnu/cudnn_version_v8.h": header(8),
	}
	for _, c := range []struct {
		name, vars string
		files      files
		want       string
	}{
		{"nothing", "", nil, ""},
		{"CUDA_HOME first", "CUDA_HOME=/a/ CUDA_PATH=/b PATH=/c/bin", toolkits, "cuda=12.1.105@/a"},
		{"then CUDA_PATH", "CUDA_HOME= CUDA_PATH=/b PATH=/c/bin", toolkits, "cuda=10.2.89@/b"},
		{"then PATH", "PATH=/c/bin/:/a/bin", toolkits, "cuda=11.8@/c"},
		{"then the default", "", toolkits, "cuda=11.8.89@/usr/local/cuda runtime"},
		{"stale CUDA_HOME hides nvcc from torch", "CUDA_HOME=/gone PATH=/a/bin", toolkits, "cuda=@/gone runtime"},
		{"empty default", "", files{"/usr/local/cuda/compat/": ""}, ""},
		{"linked nvcc", "PATH=/usr/bin", files{
			"/usr/bin/nvcc": "-> /b/bin/nvcc", "/b/bin/nvcc": "", "/b/version.txt": "CUDA Version 9.2", "/usr/include/cuda.h": "#define CUDA_VERSION 11050",
		}, "cuda=9.2@/usr"},
		{"Debian", "PATH=/usr/bin", files{
			"/usr/bin/nvcc": "", "/usr/include/cuda.h": "#define CUDA_VERSION 11050", "/usr/bin/gcc": "-> gcc-13", "/usr/bin/gcc-13": "",
			"/usr/bin/gcc-11": "", "/usr/lib/nvidia-cuda-toolkit/bin/gcc": "-> /usr/bin/gcc-11",
		}, "cuda=11.5@/usr gcc=11"},
		{"conda that mixes releases", "PATH=/e/bin", files{
			"/e/bin/nvcc": "", "/e/conda-meta/cuda-nvcc-dev_linux-64-1-0.json": "", "/e/conda-meta/cuda-nvcc-12.4.131-0.json": "", "/e/include/cuda.h": "#define CUDA_VERSION 11080",
		}, "cuda=12.4.131@/e"},
		{"conda runtime", "CUDA_HOME=/e", files{"/e/conda-meta/cudatoolkit-11.3.1-h0_2.json": ""}, "cuda=11.3.1@/e runtime"},
		{"Windows", "PATHEXT=.EXE CUDA_PATH=/w", files{"/w/bin/nvcc.exe": "", "/w/version.txt": "CUDA Version 10.1", "/w/include/cudnn.h": header(7)}, "cuda=10.1@/w cudnn=7.1.0"},

		{"newest cuDNN", "", cudnn, "cudnn=9.3.0"},
		{"cuDNN on the library path", "LD_LIBRARY_PATH=/n/lib", cudnn, "cudnn=8.1.0"},
		{"header of another cuDNN", "LD_LIBRARY_PATH=/o/lib", cudnn, "cudnn=8"},
		{"multiarch header", "LD_LIBRARY_PATH=/d/lib/x-linux-gnu", cudnn, "cudnn=8.1.0"},

		{"gcc by name", "PATH=/usr/bin", compilers, "gcc=12"},
		{"gcc by its folder", "PATH=/m/bin:/usr/bin", compilers, "gcc=13.2.0"},
		{"gcc in doubt", "PATH=/two/bin", compilers, ""},
		{"CC beats NVCC_CCBIN", "PATH=/usr/bin CC=g++-9 NVCC_CCBIN=/m/bin", compilers, "gcc=9"},
		{"NVCC_CCBIN", "PATH=/usr/bin NVCC_CCBIN=/m/bin", compilers, "gcc=13.2.0"},
		{"conda's flags", "PATH=/usr/bin NVCC_PREPEND_FLAGS=-ccbin=/m/bin/gcc", compilers, "gcc=13.2.0"},
		{"clang", "PATH=/usr/bin CC=cc", compilers, ""},
		{"gcc beside nvcc", "PATH=/usr/bin:/k/bin", compilers, "cuda=10.1@/k gcc=9"},

		{"glibc by name", "", files{"/lib64/libc.so.6": "-> libc-2.17.so", "/lib64/libc-2.17.so": ""}, "libc=2.17"},
		{"glibc's banner across two chunks", "", files{
			"/lib64/libc.so.6": strings.Repeat("x", 200<<10) + "stable release version 2.36.\n" + strings.Repeat("x", 128<<10-10),
		}, "libc=2.36"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := summary(Probe(t.Context(), hosttest.New(t, c.vars, c.files))); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestProgramsAreTheLastResort(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the programs are shell scripts")
	}
	const (
		nvcc = "#!/bin/sh\necho 'Cuda compilation tools, release 13.0, V13.0.88'"
		gcc  = "#!/bin/sh\necho 'gcc (GCC) 8.5.0 20210514 (Red Hat 8.5.0-4)'\necho 'Copyright (C) Free Software Foundation'"
	)
	for _, c := range []struct {
		name  string
		runs  bool
		files files
		want  string
	}{
		{"no file tells", true, files{"bin/nvcc": nvcc, "bin/gcc": gcc}, "cuda=13.0.88@ gcc=8.5.0"},
		{"a file tells", true, files{"bin/nvcc": nvcc, "version.txt": "CUDA Version 9.0"}, "cuda=9.0@"},
		{"no nvcc", true, files{"bin/gcc": gcc}, "cuda=@ runtime"},
		{"gcc is clang", true, files{"bin/nvcc": nvcc, "bin/gcc": "#!/bin/sh\necho 'clang (x) 15.0'"}, "cuda=13.0.88@"},
		{"nvcc hangs", true, files{"bin/nvcc": "#!/bin/sh\nexec /bin/sleep 600"}, "cuda=@"},
		{"programs may not run", false, files{"bin/nvcc": nvcc, "bin/gcc": gcc}, "cuda=@"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			hosttest.Write(t, dir, c.files)
			h := host.Local()
			h.Vars, h.Runs = map[string]string{"CUDA_HOME": dir, "PATH": filepath.Join(dir, "bin")}, c.runs
			result := Probe(t.Context(), h)
			result.CuDNN, result.Libc = nil, "" // these are the real machine's
			if got := strings.ReplaceAll(summary(result), dir, ""); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
