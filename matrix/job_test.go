package matrix_test

import (
	"slices"
	"strings"
	"testing"

	"envcheck/matrix"
	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

type importFault = env.ImportFault

func loaded(t *testing.T) *matrix.Matrix {
	t.Helper()
	m, err := matrix.Load()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// installedScenario is scenario for packages that lie on a search path.
func installedScenario(t *testing.T, m *matrix.Matrix, words string, job *env.Job, faults ...importFault) (env.Environment, matrix.Options) {
	t.Helper()
	e, options := scenario(t, m, words)
	for i := range e.Packages {
		e.Packages[i].Path = "/site"
	}
	e.Job, e.ImportFaults = job, faults
	return e, options
}

func using(names string) *env.Job {
	return &env.Job{Command: "python t.py", Modules: 9, Uses: strings.Fields(names)}
}

func TestImportFaultsAndTheirCures(t *testing.T) {
	m := loaded(t)
	const words = "python:3.12 torch==2.4.0+cu121 torchvision==0.19.0+cu121 numpy==2.0.2 lib==1.0 hub==0.26.2 old=1.0=py_0=main"
	for _, c := range []struct {
		fault        importFault
		says, ending string
	}{
		{importFault{Kind: env.MissingScript, Module: "t.py"}, "names t.py, which is not there", "holds it."},
		{importFault{Kind: env.MissingModule, Module: "httpx", Package: "httpx", NeededBy: "hub", Range: "<1"}, "hub 0.26.2 needs httpx, which is not installed", "$ pip install 'httpx<1'"},
		{importFault{Kind: env.MissingModule, Module: "PIL"}, "the job needs pillow", "$ pip install pillow"},
		{importFault{Kind: env.MissingModule, Module: "my_lib"}, "the module my_lib", "before you run:\n$ pip install my-lib"},
		{importFault{Kind: env.MissingModule, Module: "x\n$ rm"}, "which is not there", "holds it."},
		{importFault{Kind: env.MissingModule, Module: "hub", Package: "hub", NeededBy: "lib"}, "is installed, but", "$ pip install --force-reinstall --no-deps hub==0.26.2"},
		{importFault{Kind: env.MissingModule, Module: "torch.fx", Package: "torch", NeededBy: "torch"}, "its own torch.fx", "torch==2.4.0+cu121 --extra-index-url https://download.pytorch.org/whl/cu121"},
		{importFault{Kind: env.MissingModule, Module: "imp", Standard: true, NeededBy: "lib"}, "standard library of Python 3.12", "$ pip install --upgrade lib"},
		{importFault{Kind: env.MissingModule, Module: "hub.errors", Package: "hub", NeededBy: "lib", Range: ">=0.30"}, "does not have yet", "$ pip install 'hub>=0.30'"},
		{importFault{Kind: env.MissingName, Module: "hub", Name: "get", Package: "hub", NeededBy: "lib", Range: "<0.26"}, "lib 1.0 needs hub.get, which hub 0.26.2 no longer has", "$ pip install 'hub<0.26'"},
		{importFault{Kind: env.MissingName, Module: "hub", Name: "get", Package: "hub", NeededBy: "lib", Range: ">=0.1"}, "does not have", "older hub if it dropped this, or upgrade lib and hub together:\n$ pip install --upgrade lib hub"},
		{importFault{Kind: env.MissingName, Module: "torch.x", Name: "y", Package: "torch", NeededBy: "old"}, "needs torch.x.y", "$ conda update old\n$ pip install --upgrade torch torchvision --extra-index-url https://download.pytorch.org/whl/cu121"},
		{importFault{Kind: env.MissingName, Module: "utils", Name: "f"}, "which utils lacks", "add it to utils."},
		{importFault{Kind: env.MissingArgument, Module: "hub", Name: "k", Package: "hub", NeededBy: "lib"}, "the argument k", "--upgrade lib hub"},
		{importFault{Kind: env.MissingFile, Module: "old/a.json", NeededBy: "old"}, "the file old/a.json", "$ conda install --force-reinstall old==1.0"},
		{importFault{Kind: env.ShadowedModule, Module: "hub", Package: "hub", File: "a b/hub.py"}, "in place of hub", "$ mv -i 'a b/hub.py' 'a b/my_hub.py'"},
		{importFault{Kind: env.OtherPython, Module: "lib._c", Package: "lib"}, "another Python", "--no-deps lib==1.0"},
		{importFault{Kind: env.OtherNumPy, Module: "lib._c", Package: "lib"}, "numpy-abi lib 1.0 is built for NumPy 1", "$ pip install 'numpy<2'"},
		{importFault{Kind: env.UnloadableFile, Package: "lib", File: "lib/_c.so", Load: &env.LoadFault{Kind: env.MissingLibrary, Library: "libGL.so.1"}}, "library-load lib 1.0 will not work: _c.so needs libGL.so.1", "LD_LIBRARY_PATH."},
		{importFault{Kind: env.FailedGuard, Package: "hub", NeededBy: "lib", Error: "ImportError: hub>=0.30.0,<1.0 is required, but found hub==0.26.2."}, "lib 1.0 refuses hub 0.26.2", "$ pip install 'hub>=0.30.0,<1.0'"},
		{importFault{Kind: env.FailedGuard, Standard: true}, "the job refuses Python 3.12", "the line that refuses."},
		{importFault{Kind: env.MissingName, Module: "numpy", Name: "float", Package: "numpy"}, "needs numpy.float", "may be an older one."},
		{importFault{Kind: env.MissingModule, Module: "a.b", File: "my src/a/b.py"}, "not on Python's search path", `$ export PYTHONPATH='my src'"${PYTHONPATH:+:$PYTHONPATH}"`},
		{importFault{Kind: env.MissingModule, Module: "a.b", File: "a/__init__.py"}, "not on Python's search path", `$ export PYTHONPATH=."${PYTHONPATH:+:$PYTHONPATH}"`},
		{importFault{Kind: env.MissingModule, Module: "hub.mine", Package: "hub", File: "src/hub/mine.py"}, "hub 0.26.2 is imported in place of the job's folder", " src/hub/__init__.py."},
		{importFault{Kind: env.MissingName, Module: "hub", Name: "mine", Package: "hub", File: "hub/mine.py"}, "has no __init__.py", " hub/__init__.py."},
		{importFault{Kind: env.MissingModule, Module: "_ext"}, "the module _ext", "what it belongs to."},
		{importFault{Kind: env.MissingModule, Module: "cPickle"}, "only Python 2", "for Python 3."},
		{importFault{Kind: env.MissingModule, Module: ".m", Chain: []env.ImportStep{{File: "pkg/t.py", Line: 1}}}, "pkg/t.py has a relative import", "python -m pkg.t"},
		{importFault{Kind: env.MissingModule, Module: "..m", Error: "ImportError: attempted relative import beyond top-level package"}, "above its top package", "python -m PACKAGE.MODULE"},
		{importFault{Kind: env.MissingName, Module: "a", Name: "x", Error: "ImportError: cannot import name 'x' from partially initialized module 'a'"}, "a circular import asks for a.x", "into a third."},
		{importFault{Kind: env.MissingScript, Module: "t.py", Error: "No module named t.py"}, "-m takes a module's name", "write -m t."},
		{importFault{Kind: env.NewerSyntax, Module: "lib", NeededBy: "lib", Range: ">=3.13"}, "lib 1.0 is written for Python 3.13 or later, not Python 3.12", "for this one."},
		{importFault{Kind: env.FailedGuard, NeededBy: "lib"}, "refuses to be imported", "release of it."},
	} {
		e, options := installedScenario(t, m, words, using("torch"), c.fault)
		report, err := m.Check(e, options)
		if err != nil || report.Verdict != finding.Fail || len(strings.Fields(outcome(report))) != 2 {
			t.Fatalf("%+v: got %q, %v", c.fault, outcome(report), err)
		}
		f := report.Findings[0]
		if !strings.Contains(f.Rule+" "+f.Message, c.says) || !strings.HasSuffix(f.Fix, c.ending) || f.Symptom != c.fault.Error || len(f.Evidence) == 0 {
			t.Errorf("%+v: got %+v", c.fault, f)
		}
		suggestion, err := m.Suggest(e, options)
		_, commands, hasCommand := strings.Cut(f.Fix, "$ ")
		if err != nil || !suggestion.Needed || hasCommand != (len(suggestion.Plans) == 1) || hasCommand == (suggestion.Reason != "") ||
			hasCommand && strings.Join(suggestion.Plans[0].Commands, "\n$ ") != commands {
			t.Errorf("%+v: suggested %+v, %v", c.fault, suggestion, err)
		}
	}
}

func TestACureSuitsHowAPackageWasInstalled(t *testing.T) {
	m := loaded(t)
	for _, c := range []struct {
		python     string
		fromSource bool
		ending     string
	}{
		{"/conda/bin/python", false, "$ conda update --prefix /conda lib hub"},
		{"/venv/bin/python", false, "$ /venv/bin/python -m pip install --upgrade lib hub"},
		{"/conda/bin/python", true, "with a published build."},
	} {
		fault := importFault{Kind: env.MissingName, Module: "hub", Name: "get", Package: "hub", NeededBy: "lib"}
		e, options := installedScenario(t, m, "python:3.12 lib=1.0=py_0=main hub=1.0=py_0=main", using("lib"), fault)
		e.Python.Path, e.Python.Inactive = c.python, true
		for i := range e.Packages {
			e.Packages[i].Path, e.Packages[i].FromSource = "/conda/lib/python3.12/site-packages", c.fromSource
		}
		report, err := m.Check(e, options)
		if err != nil || len(report.Findings) == 0 || !strings.HasSuffix(report.Findings[0].Fix, c.ending) {
			t.Errorf("%+v: got %+v, %v", c, report.Findings, err)
		}
	}
}

func TestSeverityWithAJob(t *testing.T) {
	m := loaded(t)
	const (
		torch  = "gpu:A100 torch==2.4.0+cu121 "
		vision = torch + "torchvision==0.18.0+cu121 "
		oldTF  = torch + "tensorflow-gpu==1.15.0 "
	)
	gapped, maybe := using("torch"), using("tensorflow-gpu")
	gapped.Gaps, maybe.MayReach = []string{"t.py:1 imports by name"}, []string{"torch"}
	inside := func(name, of string) importFault {
		return importFault{Kind: env.MissingName, For: of, Module: "torch", Name: "x", Package: "torch", NeededBy: name}
	}
	absent := func(name, by string) importFault {
		return importFault{Kind: env.MissingModule, Module: name, Package: name, NeededBy: by}
	}
	numpy := func(name string) importFault { return importFault{Kind: env.OtherNumPy, Package: name} }
	for name, c := range map[string]struct {
		words  string
		job    *env.Job
		faults []importFault
		want   string
	}{
		"not imported":            {vision, using("torch"), nil, "warn w:package-pair"},
		"imported":                {vision, using("torchvision"), nil, "fail e:package-pair"},
		"required":                {vision + "require:torchvision", using("torch"), nil, "fail e:package-pair"},
		"a gap":                   {vision, gapped, nil, "fail e:package-pair"},
		"no framework reached":    {vision, using("six"), nil, "fail e:package-pair"},
		"a second framework":      {oldTF, using("torch"), nil, "warn w:gpu-cuda"},
		"used as the main one":    {oldTF, using("tensorflow-gpu"), nil, "fail e:gpu-cuda"},
		"the main one is unused":  {"gpu:A100 torch==1.7.1+cu101 jax==0.4.30 jaxlib==0.4.30 jax-cuda12-plugin==0.4.30 jax-cuda12-pjrt==0.4.30", using("jax"), nil, "warn w:gpu-cuda"},
		"it may be used":          {"gpu:A100 torch==1.7.1+cu101 tensorflow-gpu==1.15.0", maybe, nil, "fail e:gpu-cuda e:gpu-cuda"},
		"a CPU build is used":     {torch + "tensorflow-cpu==2.16.1", using("tensorflow-cpu"), nil, "fail e:cpu-build"},
		"the root cause is kept":  {vision, using("torchvision"), []importFault{inside("torchvision", "")}, "fail e:package-pair"},
		"another cause":           {vision, using("torchvision"), []importFault{absent("pillow", "torchvision")}, "fail e:package-pair e:import-error"},
		"an accelerator's fault":  {torch + "xformers==0.0.23", using("xformers"), []importFault{inside("xformers", "")}, "fail e:package-pair"},
		"one package, one cause":  {torch, using("torch"), []importFault{absent("six", "a"), absent("six", "b")}, "fail e:import-error"},
		"one NumPy, one cause":    {torch + "numpy==2.0.2", using("torch"), []importFault{numpy("a"), numpy("b")}, "fail e:numpy-abi"},
		"required and absent":     {torch + "require:six", using("torch"), []importFault{absent("six", "")}, "fail e:missing-package"},
		"a framework with no job": {torch + "jax==0.4.30", nil, []importFault{inside("jax", "jax")}, "fail e:import-error"},
		"no longer required":      {torch + "lib==1", nil, []importFault{inside("lib", "lib")}, "warn w:import-error"},
		"a required package":      {torch + "lib==1 require:lib", using("torch"), []importFault{inside("lib", "lib")}, "fail e:import-error"},
	} {
		e, options := installedScenario(t, m, c.words, c.job, c.faults...)
		report, err := m.Check(e, options)
		if got := outcome(report); err != nil || got != c.want {
			t.Errorf("%s: got %q, want %q: %+v", name, got, c.want, report.Findings)
		}
		if s, err := m.Suggest(e, options); err != nil || s.Needed != (report.Verdict == finding.Fail) || s.Needed && len(s.Plans) == 0 && s.Reason == "" {
			t.Errorf("%s: suggested %+v, %v", name, s, err)
		}
	}
}

func TestUnmetRequirements(t *testing.T) {
	m := loaded(t)
	on := []string{"torch"}
	unmet := []env.Unmet{
		{Package: "a", Needs: "hub", Range: ">=2", Found: "1", BuiltOn: on}, {Package: "b", Needs: "hub", Range: ">=3,<4", Found: "1", BuiltOn: on},
		{Package: "c", Needs: "x"}, {Package: "c", Needs: "y"}, {Package: "d", Needs: "hub", Range: "<1", Found: "1"},
	}
	for _, c := range []struct {
		job    *env.Job
		faults []importFault
		want   []string
	}{
		{nil, nil, []string{"$ pip install 'hub>=2,>=3,<4'"}},
		{using("torch"), nil, nil},
		{using("a c"), nil, []string{"$ pip install 'hub>=2'", "$ pip install x y"}},
		{using("a d"), nil, []string{"$ pip install --upgrade a d hub"}},
		{using("a"), []importFault{{Kind: env.FailedGuard, Package: "hub", NeededBy: "a", Range: ">=2"}}, nil},
	} {
		e, options := installedScenario(t, m, "gpu:A100 torch==2.4.0+cu121 hub==1", c.job, c.faults...)
		e.Unmet = unmet
		report, err := m.Check(e, options)
		var got []string
		for _, f := range report.Findings {
			if f.Rule == "package-pair" && f.Severity == finding.Warning {
				got = append(got, f.Fix[strings.LastIndex(f.Fix, "\n")+1:])
			}
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %q, want %q", c.job, got, c.want)
		}
	}
}

func TestAPlanCuresBuildsAndImportsTogether(t *testing.T) {
	m := loaded(t)
	fault := importFault{Kind: env.FailedGuard, Package: "hub", NeededBy: "lib", Range: ">=2"}
	e, options := installedScenario(t, m, "gpu:A100 torch==1.10.0+cu102 hub==1 lib==1", using("torch"), fault)
	s, err := m.Suggest(e, options)
	if err != nil || len(s.Plans) == 0 || len(s.Plans[0].Commands) != 2 || !slices.Contains(s.Plans[0].Packages, "hub>=2") {
		t.Errorf("got %+v, %v", s, err)
	}
	if s, err = m.Suggest(e, options, "hub"); err != nil || len(s.Plans) > 0 || s.Reason == "" {
		t.Errorf("with hub kept, got %+v, %v", s, err)
	}
}

func TestAnImportFaultConfirmsItsMessage(t *testing.T) {
	m := loaded(t)
	missing := func(name string) importFault {
		return importFault{Kind: env.MissingModule, Module: name, Error: "ModuleNotFoundError: No module named '" + name + "'\nTry again."}
	}
	e, _ := installedScenario(t, m, "six==1", using("six"), missing("other"), missing("torch"), missing("cv2"))
	for _, c := range [][3]string{{"framework-absent", "torch", "torch"}, {"exception", "torch", "torch"}, {"exception", "cv2", "opencv-python"}} {
		signature, module, subject := c[0], c[1], c[2]
		x, err := m.Explain([]env.Sighting{{Signature: signature, Text: "ModuleNotFoundError: No module named '" + module + "'", Count: 1}}, e)
		if err != nil || len(x.Causes) == 0 || !x.Causes[0].Confirmed || x.Causes[0].Subject != subject {
			t.Errorf("%s: got %+v, %v", signature, x.Causes, err)
		}
	}
}
