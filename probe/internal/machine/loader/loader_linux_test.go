package loader

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/binaries"
	"envcheck/probe/internal/machine/python"
	"envcheck/probe/internal/text"
)

const (
	runPath    = "-Wl,--enable-new-dtags,-rpath,$ORIGIN"
	torchRPath = "-Wl,--disable-new-dtags,-rpath,$ORIGIN:$ORIGIN/lib:$ORIGIN/../../nvidia/cudnn/lib:$ORIGIN/../../nvidia/cu13/lib"
	wheelCuDNN = "site/nvidia/cudnn/lib/"
)

func calls(symbol string) string {
	return fmt.Sprintf("int %[1]s(void); int use(void) { return %[1]s(); }", symbol)
}

func defines(symbol string) string { return fmt.Sprintf("int %s(void) { return 0; }", symbol) }

// wheels builds, in the working directory, the layout of torch's wheel beside an older cuDNN and hollow libraries.
func wheels(t *testing.T) {
	compile(t, "bin/python", "int main(void) { return 0; }")
	for folder, version := range map[string]string{wheelCuDNN: "0x091300", "older/": "0x090e00"} {
		library(t, folder+"libcudnn.so.9", defines("cudnnCreate"), runPath)
		for _, part := range known().CuDNN[0].Parts {
			library(t, folder+part, defines("cudnnGetVersion")+"const int cudnn_graph_version = "+version+";", runPath)
		}
	}
	for _, name := range []string{"cudart/libcudart.so.13", "graph/libcudnn_graph.so.9", "jit/libnvJitLink.so.13", "driver/libcuda.so.1"} {
		library(t, "hollow/"+name, "")
	}
	const cuda, torch = "site/nvidia/cu13/lib/", "site/torch/lib/"
	for name := range strings.FieldsSeq("cublasLt cublas nvrtc nvrtc-builtins cupti cufft curand") {
		library(t, cuda+"lib"+name+".so.13", "")
	}
	library(t, cuda+"libcudart.so.13", defines("cudaMalloc"))
	write(t, cuda+"../include/cuda_runtime_api.h", "#define CUDART_VERSION  13000\n")
	library(t, cuda+"libnvJitLink.so.13", defines("jitLink"))
	library(t, cuda+"libcusparse.so.12", calls("jitLink"), runPath, cuda+"libnvJitLink.so.13")
	library(t, torch+"libtorch_global_deps.so", calls("cudaMalloc"), torchRPath, cuda+"libcudart.so.13")
	library(t, torch+"libtorch.so", calls("cuInit")+defines("_ZN2at3addEv")+defines("_ZN3c105ErrorC2ENS_14SourceLocationESs"), torchRPath,
		cuda+"libcusparse.so.12", wheelCuDNN+"libcudnn.so.9", "hollow/driver/libcuda.so.1")
	library(t, "site/torch/_C.cpython-312-x86_64-linux-gnu.so", "", torchRPath, torch+"libtorch.so")
	library(t, "site/torchvision/_C.so", calls("_ZN2at3addEv"), torch+"libtorch.so")
	for name, symbol := range map[string]string{"good": "_ZN2at3addEv", "old": "_ZN2at3subEv", "abi": "_ZN2at3addB5cxx11Ev", "sibling": "helper"} {
		library(t, "site/ext/"+name+".so", calls(symbol), torch+"libtorch.so")
	}
	write(t, "site/torch/__init__.py", "")
	write(t, "site/torchvision/extension.py", "")
	write(t, "cut/libcudnn_graph.so.9", "\x7fELF")
	library(t, "unbound/libcudnn_ops.so.9.14.0", calls("onlyInItsOwnRelease"), "-Wl,-z,now,-soname,libcudnn_ops.so.9")
	if err := os.Symlink("libcudnn_ops.so.9.14.0", "unbound/libcudnn_ops.so.9"); err != nil {
		t.Fatal(err)
	}
	write(t, "mixed/.keep", "")
	if err := os.Symlink("../older/libcudnn_heuristic.so.9", "mixed/libcudnn_heuristic.so.9"); err != nil {
		t.Fatal(err)
	}
}

func summary(imports []env.Import) string {
	var words []string
	for _, i := range imports {
		if i.CuDNN != nil {
			words = append(words, "cuda="+i.Runtime.Version, "cudnn="+i.CuDNN.Version)
		}
		for _, f := range i.Faults {
			words = append(words, i.Package, string(f.Kind), f.Library)
			if f.Winner != nil {
				words = append(words, string(f.Winner.Via))
			}
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func TestNoDefaultLibPassesOverTheCacheToo(t *testing.T) {
	t.Chdir(t.TempDir())
	compile(t, "opener", opener, "-ldl")
	for _, flag := range []string{"-Wl,-z,lazy", "-Wl,-z,nodefaultlib"} {
		library(t, "libuser.so", "", flag, "-lresolv")
		h := host.Local()
		h.Vars = map[string]string{}
		d := newFiles(h)
		p, _ := start(d, "opener")
		if p == nil {
			t.Skip("needs glibc")
		}
		_, fault := p.dlopen(h.Abs("libuser.so"), p.main, mode{})
		d.close()
		command := exec.CommandContext(t.Context(), "./opener", "ln./libuser.so")
		command.Env = []string{}
		out, err := command.Output()
		if err != nil || (fault == nil) != strings.HasPrefix(string(out), "result ok") {
			t.Errorf("%s: the model gives %+v, and the loader %s (%v)", flag, fault, out, err)
		}
	}
}

func TestEachTorchPreloadsOnlyWhatItsReleaseDoes(t *testing.T) {
	for library, releases := range map[string][2]string{
		"libcublas.so.11": {"1.13.0", "1.13.1"}, "libcudart.so.11.0": {"1.13.1", "2.0.0"},
		"libnvJitLink.so.12": {"2.4.1", "2.5.0"}, "libcublasLt.so.13": {"2.10.0", "2.11.0"},
	} {
		for i, release := range releases {
			preloads := slices.ContainsFunc(known().Package[0].Preload, func(list preload) bool {
				return list.hold(release) && text.MatchesAny(library, list.Files...)
			})
			if preloads != (i == 1) {
				t.Errorf("torch %s preloads %s: got %v", release, library, preloads)
			}
		}
	}
}

func TestImportsOfWheels(t *testing.T) {
	t.Chdir(t.TempDir())
	wheels(t)
	const healthy = "cuda=13.0 cudnn=9.19.0"
	for _, c := range []struct{ name, torch, path, removed, extensions, want string }{
		{name: "healthy, with no driver", want: healthy},
		{name: "RPATH keeps a hollow runtime out", path: "hollow/cudart", want: healthy},
		{name: "a preload keeps a hollow nvJitLink out", path: "hollow/jit", want: healthy},
		{name: "no preload yet", torch: "2.5.1", path: "hollow/jit", want: "torch missing-symbol libnvJitLink.so.13 LD_LIBRARY_PATH"},
		{name: "hollow part", path: "hollow/graph", want: "torch missing-symbol libcudnn_graph.so.9 LD_LIBRARY_PATH"},
		{name: "damaged part", path: "cut", want: "torch damaged-library libcudnn_graph.so.9 LD_LIBRARY_PATH"},
		{name: "another cuDNN's parts win", path: "older", want: "cuda=13.0 cudnn=9.14.0"},
		{name: "another cuDNN stands in", path: "older", removed: wheelCuDNN, want: "cuda=13.0 cudnn=9.14.0"},
		{name: "parts mix", path: "mixed", want: "torch mixed-parts libcudnn_heuristic.so.9 LD_LIBRARY_PATH"},
		{name: "parts mix and miss symbols", path: "unbound", want: "torch mixed-parts libcudnn_ops.so.9 LD_LIBRARY_PATH"},
		{name: "library removed", removed: "site/nvidia/cu13/lib/libcusparse.so.12", want: "torch missing-library libcusparse.so.12"},
		{name: "companion's part removed", removed: "site/torchvision/_C.so", want: healthy + " torchvision missing-part torchvision/_C*.so"},
		{name: "extension for another torch", extensions: "old", want: healthy + " ext other-host"},
		{name: "extension for the other ABI", extensions: "abi", want: healthy + " ext other-abi"},
		{name: "one variant fits", extensions: "old good abi", want: healthy},
		{name: "a symbol that a sibling may define", extensions: "sibling", want: healthy},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := host.Local()
			h.Vars = map[string]string{"LD_LIBRARY_PATH": c.path}
			if c.removed != "" {
				if err := os.Rename(c.removed, "removed"); err != nil {
					t.Fatal(err)
				}
				defer func() { _ = os.Rename("removed", filepath.Clean(c.removed)) }()
			}
			py := python.Result{Interpreter: h.Abs("bin/python"), SearchPath: []string{h.Abs("site")}, Python: &env.Component{Version: "3.12.3"},
				Packages: []env.Package{{Name: "torch", Version: "2.11.0"}, {Name: "torchvision", Version: "0.26.0"}}}
			if c.torch != "" {
				py.Packages[0].Version = c.torch
			}
			var found []binaries.Binary
			for name := range strings.FieldsSeq(c.extensions) {
				found = append(found, binaries.Binary{Path: h.Abs("site/ext/" + name + ".so"), Package: "ext", HasKernels: true})
			}
			imports, problems := Imports(t.Context(), h, py, func() []binaries.Binary { return found })
			if got := summary(imports); got != c.want || problems != nil {
				t.Errorf("got %q, want %q; problems %v", got, c.want, problems)
			}
		})
	}
}
