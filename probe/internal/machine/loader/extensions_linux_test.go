package loader

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/python"
)

// site enters an empty folder, and returns a Python that has it as its prefix.
func site(t *testing.T, packages ...env.Package) (root string, py python.Result) {
	root, _ = filepath.EvalSymlinks(t.TempDir())
	t.Chdir(root)
	compile(t, "bin/python", opener, "-ldl")
	return root, python.Result{Interpreter: root + "/bin/python", Prefix: root, SearchPath: []string{root + "/site"}, Packages: packages}
}

func extensionsOf(t *testing.T, py python.Result) *Extensions {
	h := host.Local()
	h.Vars = map[string]string{}
	x := NewExtensions(t.Context(), h, py)
	t.Cleanup(x.Close)
	return x
}

func edit(t *testing.T, name string, change func([]byte) []byte) {
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	write(t, name, string(change(content)))
}

func TestExtensionsFailInTheLoadersWords(t *testing.T) {
	root, py := site(t)
	library(t, "gone/libgone.so.1", "")
	write(t, "new.map", "NEW { global: *; };")
	write(t, "old.map", "OLD { global: *; };")
	library(t, "gone/libv.so", defines("f")+defines("g"), "-Wl,--version-script=new.map")
	library(t, "site/version/libv.so", defines("f"), "-Wl,--version-script=old.map")
	library(t, "gone/libw.so", defines("g"), "-Wl,--version-script=new.map")
	library(t, "site/versioned/libw.so", defines("h"), "-Wl,--version-script=new.map")
	library(t, "site/version/m.so", calls("f"), runPath, "gone/libv.so")
	library(t, "site/versioned/m.so", calls("g"), runPath, "gone/libw.so")
	library(t, "site/library/m.so", "", "gone/libgone.so.1")
	library(t, "site/symbol/m.so", calls("nowhere"))
	for name, change := range map[string]func([]byte) []byte{
		"good":  func(b []byte) []byte { return b },
		"short": func(b []byte) []byte { return b[:20] },
		"text":  func([]byte) []byte { return []byte(strings.Repeat("a pointer to a large file\n", 9)) },
		"class": func(b []byte) []byte { b[4] = 1; return b },
		"other": func(b []byte) []byte { b[18] = 22; return b },
	} {
		library(t, "site/"+name+"/m.so", "")
		edit(t, "site/"+name+"/m.so", change)
	}
	modules, _ := filepath.Glob(root + "/site/*/m.so")
	x := extensionsOf(t, py)
	for _, module := range modules {
		x.Import(module)
		helper := exec.CommandContext(t.Context(), py.Interpreter, "--"+module)
		helper.Env = []string{}
		out, err := helper.Output()
		want, _, _ := strings.Cut(strings.TrimPrefix(string(out), "result "), "\n")
		fault, failed := x.Faults()[module]
		if err != nil || failed != (want != "ok") || failed && (fault.Error != "ImportError: "+want || fault.Kind != env.UnloadableFile || fault.Load == nil) {
			t.Errorf("%s: got %+v, want %s (%v)", module, fault, want, err)
		}
	}
	cut := root + "/site/good/cut.so" // the real loader dies of this one
	library(t, cut, "")
	edit(t, cut, func(b []byte) []byte { return b[:len(b)/3] })
	x.Import(cut)
	x.Import(modules[0])
	if faults := x.Faults(); len(faults) != len(modules) || faults[cut].Load.Kind != env.DamagedLibrary {
		t.Errorf("after more imports: %+v", faults)
	}
}

func TestWhatAPreloadMayExplainIsNoFault(t *testing.T) {
	root, py := site(t)
	x := extensionsOf(t, py)
	var modules []string
	for i, place := range []string{"site/p%d/deep/er/still/", "site/p%d.libs/", "site/other%d_libs/", "site/nvidia/x%d/lib/", "lib/"} {
		dep := strings.ReplaceAll(place, "%d", fmt.Sprint(i)) + fmt.Sprintf("libdep%d.so.1.2", i)
		library(t, dep, defines(fmt.Sprint("f", i)), fmt.Sprintf("-Wl,-soname,libdep%d.so.1", i))
		library(t, fmt.Sprintf("site/p%d/sub/linked.so", i), "", dep)
		library(t, fmt.Sprintf("site/p%d/sub/unlinked.so", i), calls(fmt.Sprint("f", i)))
		modules = append(modules, fmt.Sprintf("p%d/sub/linked", i), fmt.Sprintf("p%d/sub/unlinked", i))
	}
	for _, name := range []string{"libjvm.so", "libseen.so", "libcuda.so.1"} {
		library(t, "far/"+name, defines("seen"))
	}
	library(t, "site/java/m.so", "", "far/libjvm.so")
	write(t, "site/java/__init__.py", "ctypes.CDLL(find('libjvm.so'))")
	library(t, "site/lazy/m.so", calls("never"), "-Wl,-z,lazy")
	write(t, "site/lazy/__init__.py", "sys.setdlopenflags(os.RTLD_LAZY)")
	library(t, "site/driver/m.so", calls("cuInit"), "far/libcuda.so.1")
	library(t, "site/seen/m.so", "", "far/libseen.so")
	x.Open(root+"/far/libseen.so", false)
	x.Open("libabsent.so", true)
	for _, module := range append(modules, "java/m", "lazy/m", "driver/m", "seen/m") {
		x.Import(root + "/site/" + module + ".so")
	}
	if faults := x.Faults(); len(faults) > 0 {
		t.Errorf("got %+v", faults)
	}
	unseen := extensionsOf(t, py)
	if unseen.Import(root + "/site/seen/m.so"); len(unseen.Faults()) != 1 {
		t.Error("a library that nothing opens was not missed")
	}
}

func TestExtensionsOfAFramework(t *testing.T) {
	root, py := site(t, env.Package{Name: "torch", Version: "2.11.0"})
	wheels(t)
	x := extensionsOf(t, py)
	for _, module := range []string{"torch/_C.cpython-312-x86_64-linux-gnu", "torchvision/_C", "ext/good", "ext/old", "ext/abi"} {
		x.Import(root + "/site/" + module + ".so")
	}
	faults := x.Faults()
	if len(faults) != 2 || faults[root+"/site/ext/old.so"].Load.Kind != env.OtherHost || faults[root+"/site/ext/abi.so"].Load.Kind != env.OtherABI {
		t.Errorf("got %+v", faults)
	}
	if x.job.loader.named("libcublasLt.so*") == nil {
		t.Error("the recipe's preloads were not made")
	}
}

func TestBuiltForNumPy1(t *testing.T) {
	const (
		head = `int puts(const char *);
			#define CHECK(m) (puts(m "._multiarray_umath") < 0 || puts("module compiled against ABI version 0x%x") < 0)
			#define IMPORT_ARRAY(m) if (CHECK(m)) { puts(m ".multiarray failed to import"); return 0; }
			#define OLD IMPORT_ARRAY("numpy.core")
			struct entry { long key; void *(*function)(void); };
			`
		entry  = "void *PyInit_m(void) "
		cython = `const char *types[] = {"%s size changed, may indicate binary incompatibility", "flatiter", "numpy.core.multiarray failed to import"};`
	)
	root, py := site(t, env.Package{Name: "numpy", Version: "2.0.0rc1"})
	write(t, "site/numpy/__init__.py", "")
	texts := known().NumPy
	library(t, "site/helper/libhelp.so", head+"void *arrow_init_numpy(void) { OLD return puts; }")
	cases := map[string][2]string{
		"direct":  {entry + "{ OLD return puts; }", texts.ImportError},
		"through": {"__attribute__((noinline)) void *setup(void) { OLD return puts; }" + entry + "{ return setup(); }", texts.ImportError},
		"slot":    {"static void *run(void) { OLD return puts; } static struct entry slots[] = {{2, run}};" + entry + "{ return slots; }", texts.ImportError},
		"helper":  {"void *arrow_init_numpy(void);" + entry + "{ return arrow_init_numpy(); }", texts.ImportError},
		"cython":  {cython, texts.SizeError},
		"new":     {cython + entry + `{ IMPORT_ARRAY("numpy._core") return puts; }`, ""},
		"warns":   {entry + `{ if (CHECK("numpy.core")) puts("Failed to initialize NumPy"); return puts; }`, ""},
	}
	if runtime.GOARCH == "amd64" {
		cases["lazy"] = [2]string{"static void *use(void) { OLD return puts; } static struct entry methods[] = {{9, use}};" + entry + "{ return methods; }", ""}
	}
	for _, flags := range []string{"-O0", "-O2", "-fno-plt"} {
		x := extensionsOf(t, py)
		for name, c := range cases {
			module := root + "/site/" + name + "/m.abi3.so"
			library(t, module, head+c[0], flags, runPath+":$ORIGIN/../helper", "site/helper/libhelp.so")
			x.Import(module)
			if got := x.Faults()[module]; got.Error != c[1] || c[1] != "" && got.Kind != env.OtherNumPy {
				t.Errorf("%s %s: got %+v, want %q", name, flags, got, c[1])
			}
		}
	}
	wantNone := func(why string) {
		x := extensionsOf(t, py)
		if x.Import(root + "/site/direct/m.abi3.so"); len(x.Faults()) > 0 {
			t.Errorf("%s: got %+v", why, x.Faults())
		}
	}
	py.Packages[0].Version = "1.26.4"
	wantNone("under NumPy 1")
	py.Packages[0].Version = "2.1.0"
	write(t, "site/numpy/core/_multiarray_umath.cpython-312.so", "")
	wantNone("with stale metadata")
}
