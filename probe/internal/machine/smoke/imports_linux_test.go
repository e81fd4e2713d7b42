package smoke

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/python"
)

// project makes a venv inside a project, with the job's own code wherever Python might find it, and enters it.
func project(t *testing.T) Test {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	t.Chdir(root)
	if exec.CommandContext(t.Context(), "python3", "-B", "-m", "venv", "--without-pip", ".venv").Run() != nil {
		t.Skip("there is no python3 with venv")
	}
	sites, _ := filepath.Glob(root + "/.venv/lib/python*/site-packages")
	site := sites[0] + "/"
	const own = "open('own-code-ran', 'w')"
	for name, content := range map[string]string{
		site + "good/__init__.py": "import os, sys\nname = os.environ['FOR_THE_JOB']\nassert len(sys.argv) == 1\nsys.primed = True",
		site + "later.py":         "import sys\nsys.primed",
		site + "broken.py":        "raise RuntimeError('it broke')",
		site + "dies.py":          "import os\nos.kill(os.getpid(), 9)",
		site + "hangs.py":         "import time\ntime.sleep(600)",
		site + "plugin.py":        "import helpers",
		site + "_project.pth":     root + "/src\n",
		site + "asks_the_rest.py": "import sys\nclass F:\n def find_spec(s, *a):\n  [f.find_spec(*a) for f in sys.meta_path if f is not s]\nsys.meta_path.append(F())",

		"vendor/vendored.py": "import importlib.metadata as m\nm.version('vendored')", "vendor/vendored-1.dist-info/METADATA": "Name: vendored\nVersion: 1\n",
		"vendor/beside.py": own, "vendor/sitecustomize.py": own, "src/sitecustomize.py": own, "src/editable/__init__.py": own,
		"lib/mine.py": own, "lib/mine.egg-info/top_level.txt": "mine", "lib/good.py": own,
		"json.py": own, "later.py": own, "jobs/helpers.py": own, "jobs/train.py": own,
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	h := host.Local()
	h.Vars = map[string]string{"PYTHONPATH": "lib::vendor", "FOR_THE_JOB": "1"}
	py, err := python.Probe(t.Context(), h, ".venv")
	if err != nil {
		t.Fatal(err)
	}
	fence := NewFence(h, py, python.NewCatalog(h, py.SearchPath, nil), "jobs/train.py")
	return Test{Host: h, Interpreter: py.Interpreter, Fence: fence, Limit: time.Minute}
}

func itself(module string) string { return module }

func TestImportsRunNoCodeOfTheJob(t *testing.T) {
	test := project(t)
	const own = ", which is the job's own code"
	cases := [][2]string{
		{"from good import name", ""},
		{"import broken", "import: RuntimeError: it broke"},
		{"import dies", "import: Python ended with signal: killed"},
		{"import later", ""},
		{"import vendored", ""},
		{"import plugin", "it would import helpers" + own},
		{"import beside", "it would import beside" + own},
		{"import mine", "it would import mine" + own},
		{"import editable", "it would import editable" + own},
		{"import os; open('own-code-ran', 'w')", "it is not a plain import"},
		{"import asks_the_rest", ""},
		{"import absent", "import: ModuleNotFoundError: No module named 'absent'"},
	}
	var statements []string
	for _, c := range cases {
		statements = append(statements, c[0])
	}
	outcomes := test.Imports(t.Context(), append(statements, "import later"), itself)
	if len(outcomes) != len(cases) {
		t.Fatalf("got %s", describe(outcomes))
	}
	for i, c := range cases {
		if got := describe(outcomes[i : i+1]); got != c[1] || outcomes[i].Statement != c[0] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if name == "own-code-ran" || strings.HasSuffix(name, "__pycache__") {
			t.Errorf("%s was written", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsThatAreNotReachedDoNotPass(t *testing.T) {
	test := project(t)
	passes := func(o env.Smoke) bool { return o.Failure == nil && o.Skipped == "" }
	var many []string
	for _, letter := range "abcdefghij" {
		many = append(many, "import broken as "+string(letter))
	}
	if got := test.Imports(t.Context(), many, itself); slices.ContainsFunc(got, passes) || got[maxRestarts].Skipped == "" {
		t.Errorf("many failures: %s", describe(got))
	}
	test.Limit = 2 * time.Second
	if got := test.Imports(t.Context(), []string{"import hangs", "import good"}, itself); slices.ContainsFunc(got, passes) || !got[0].Failure.TimedOut {
		t.Errorf("a hang: %s", describe(got))
	}
	test.Interpreter = "/bin/true"
	want := "Python start-up: Python ended with no result; Python did not start"
	if got := describe(test.Imports(t.Context(), []string{"import good", "import later"}, itself)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyImportsOfIdentifiersAreRun(t *testing.T) {
	for statement, want := range map[string]string{
		"import a.b as c": "a", "import a, b": "a", "from a.b import c, d as e": "a", "from é import *": "é",
		"": "", "import": "", "import *": "", "from a": "", "from . import a": "", "from a import (b)": "", "print(1)": "",
		"import a\nimport b": "", "import a;b": "", "import a as b;c()": "", "from a;b() import c": "", "import a #": "", "import a,\nb": "",
	} {
		if got := importedBy(statement); got != want {
			t.Errorf("%q: got %q, want %q", statement, got, want)
		}
	}
}

func TestFrameworksRunBehindTheFenceToo(t *testing.T) {
	torch, err := os.ReadFile("testdata/site/torch.py")
	if err != nil {
		t.Fatal(err)
	}
	test := project(t)
	sites, _ := filepath.Glob(".venv/lib/python*/site-packages")
	for name, content := range map[string][]byte{sites[0] + "/torch.py": torch, "lib/torch.py": []byte("raise SystemExit('decoy')")} {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	test.Host.Vars["FAULT"], test.Starting = "", func(string) {}
	if got := describe(test.Run(t.Context(), []env.Package{{Name: "torch"}})); got != "gpu0; gpu1; gpu2; all-reduce" {
		t.Errorf("got %s", got)
	}
}
