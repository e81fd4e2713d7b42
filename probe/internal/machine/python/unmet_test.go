package python

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"envcheck/probe/internal/host/hosttest"
)

// declaring is a pure package with its metadata.
func declaring(name, release string, requires ...string) files {
	info := site + name + "-" + release + distInfo
	metadata := fmt.Sprintf("Name: %s\nVersion: %s\n", name, release)
	for _, line := range requires {
		metadata += "Requires-Dist: " + line + "\n"
	}
	return files{info + "/METADATA": metadata, info + "/RECORD": name + "/__init__.py,,\n", site + name + "/__init__.py": ""}
}

func torchDeclaring(requires ...string) files {
	all := declaring("torch", "2.1.0", requires...)
	for _, file := range []string{"_C.cpython-311-x86_64-linux-gnu.so", "nn/__init__.py", "cuda/__init__.py"} {
		all[site+"torch/"+file] = ""
	}
	all[site+"torch/version.py"] = "__version__ = '2.1.0'\ncuda = '12.1'\nhip = None\n"
	return all
}

func without(all files, paths ...string) files {
	for _, path := range paths {
		delete(all, site+path)
	}
	return all
}

func TestUnmetAndSuspect(t *testing.T) {
	conda := func(name, release, depends string) files {
		return files{fmt.Sprintf("/py/conda-meta/%s-%s-py_0.json", name, release): fmt.Sprintf(
			`{"channel": "main", "depends": [%s], "files": ["lib/python3.11/site-packages/%s-%s.dist-info/METADATA"]}`, depends, name, release)}
	}
	const extension = "torch/_C.cpython-311-x86_64-linux-gnu.so"
	for _, c := range []struct {
		name  string
		files []files
		want  string
	}{
		{"healthy", []files{torchDeclaring("sympy>=1", "old; python_version < '3'", "opt; extra == 'o'"), declaring("sympy", "1.2")}, ""},
		{"absent", []files{torchDeclaring("sympy>=1")}, "torch:sympy>=1: suspect"},
		{"absent further down", []files{torchDeclaring("sympy"), declaring("sympy", "1.2", "mpmath")}, "suspect"},
		{"too old", []files{torchDeclaring("sympy>=2"), declaring("sympy", "1.2")}, "torch:sympy>=2:1.2 suspect"},
		{"too new", []files{torchDeclaring("sympy==1.1"), declaring("sympy", "1.2")}, "torch:sympy==1.1:1.2"},
		{"built on it through another", []files{torchDeclaring(), declaring("a", "1", "torch"), declaring("b", "1", "a>1")}, "b:a>1:1"},
		{"not built on it", []files{torchDeclaring(), declaring("a", "1", "torch; os_name == 'nt'", "b")}, ""},
		{"asked about", []files{declaring("reached", "1", "b")}, "reached:b:"},
		{"an extra", []files{torchDeclaring(), declaring("a", "1", "torch", "b[http]"), declaring("b", "1", "c; extra == 'http'", "d; extra == 's3'", "e")}, "a:c:"},
		{"extras in a circle", []files{declaring("reached", "1", "b[x]"), declaring("b", "1", "b[x]; extra == 'x'")}, ""},
		{"odd versions", []files{
			torchDeclaring("a>=2.6", "b>=1", "c==1.0+cu118", "d==1.0"),
			declaring("a", "2.6.0a0+git1"), declaring("b", "0.0.0"), declaring("c", "1.0"), declaring("d", "1.0+cpu"),
		}, ""},
		{"other builds", []files{
			declaring("reached", "1", "opencv-python", "pillow", "onnxruntime", "psycopg2-binary", "bare"),
			declaring("onnxruntime_gpu", "1"), declaring("psycopg2", "2"),
			{site + "cv2/__init__.py": "", site + "PIL/__init__.py": "", site + "bare.py": "", site + "onnxruntime/__init__.py": ""},
		}, ""},
		{"conda overrules the metadata", []files{
			torchDeclaring("triton", "sympy==1.1", "b>=2"), declaring("sympy", "1.2"), declaring("b", "0.0.0"), conda("b", "2.0", ""),
			conda("pytorch", "2.1.0", `"__glibc >=2.17", "python_abi 3.11.* *_cp311", "mkl <2024", "sympy", "b >=2,<3.0a0"`),
		}, ""},
		{"pip changed what conda pinned", []files{torchDeclaring(), declaring("a", "2"), conda("pytorch", "2.1.0", `"a <2"`)}, "torch:a<2:2"},
		{"pip removed conda's", []files{torchDeclaring("a"), conda("a", "1", ""), conda("pytorch", "2.1.0", `"a"`)}, "torch:a: suspect"},
		{"code gone", []files{torchDeclaring("a"), without(declaring("a", "1"), "a/__init__.py")}, "suspect"},
		{"its own code gone", []files{without(declaring("torch", "2.1.0"), "torch/__init__.py")}, "suspect"},
		{"a key file gone", []files{without(torchDeclaring(), "torch/nn/__init__.py")}, "suspect"},
		{"another Python's", []files{without(torchDeclaring(), extension), {site + strings.Replace(extension, "311", "310", 1): ""}}, "suspect"},
		{"another Python's NumPy", []files{torchDeclaring(), declaring("numpy", "2.0"), {
			site + "numpy/version.py": "version = '2.0'", site + "numpy/_core/_multiarray_umath.cpython-310-x86_64-linux-gnu.so": "",
		}}, "suspect"},
		{"another Python's wheel", []files{torchDeclaring("a"), declaring("a", "1"), {site + "a-1.dist-info/WHEEL": "Tag: cp310-cp310-linux_x86_64\n"}}, "suspect"},
		{"a stable ABI", []files{torchDeclaring("a"), declaring("a", "1"), {site + "a-1.dist-info/WHEEL": "Tag: cp38-abi3-linux_x86_64\n"}}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := hosttest.New(t, "HOME=/home", append([]files{install("/py", "3.11.7")}, c.files...)...)
			software, err := Probe(t.Context(), h, "/py")
			if err != nil {
				t.Fatal(err)
			}
			catalog := NewCatalog(h, software.SearchPath, Markers("3.11.7", "linux", "amd64"))
			var words []string
			for _, u := range Unmet(t.Context(), catalog, software, []string{"reached"}) {
				words = append(words, fmt.Sprintf("%s:%s%s:%s", u.Package, u.Needs, u.Range, u.Found))
				if slices.Equal(u.BuiltOn, []string{"torch"}) == (u.Package == "reached") {
					t.Errorf("%s is built on %q", u.Package, u.BuiltOn)
				}
			}
			if slices.Equal(Suspect(t.Context(), catalog, software), []Framework{{"torch", "torch"}}) {
				words = append(words, "suspect")
			}
			if got := strings.Join(words, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
