package probe

import (
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"envcheck/probe/env"
	"envcheck/probe/internal/host/hosttest"
)

func TestLibrariesAreFoundByContent(t *testing.T) {
	content, err := os.ReadFile("../testdata/kernels/sm80.so")
	if err != nil {
		t.Fatal(err)
	}
	const site = "venv/lib/python3.12/site-packages/"
	library := string(content)
	h := hosttest.New(t, "", hosttest.Files{
		"venv/bin/python": "", "venv/pyvenv.cfg": "version = 3.12.1",
		site + "mine-1.dist-info/RECORD":         "mine/a/b/ops.so,,19008\nmine/gone.so,,99999\nmine/libnccl.so.2,,1\n",
		site + "mine/a/b/ops.so":                 library,
		site + "mine/libnccl.so.2":               library,
		site + "nvidia_thing-1.dist-info/RECORD": "nvidia/libthing.so,,1\n",
		site + "nvidia/libthing.so":              library,
		site + "loose.so":                        library,
		site + "script.so":                       "INPUT(libc.so.6)",
		site + "old-1-py3.12.egg-info/PKG-INFO":  "",
		site + "old/ops/_C.so":                   library,
		site + "jaxlib-1.dist-info/METADATA":     "",
		site + "jaxlib/lib/cut.so":               library[:9000],
		site + "__editable__.dev-1.pth":          "",
		site + "dev-1.dist-info/RECORD":          "",
		site + "dev-1.dist-info/direct_url.json": `{"url": "file:///code", "dir_info": {"editable": true}}`,
		"code/src/dev/csrc/_C.so":                library,
		"code/build/stale.so":                    library,
	})
	e, err := gather(t.Context(), h, MachineOptions{Python: "/venv", SkipDriver: true}, deadline{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, l := range e.Libraries {
		got = append(got, fmt.Sprint(l.Package, ":", l.Path, " ", l.Damage == ""))
	}
	want := []string{":loose.so true", "dev:dev/csrc/_C.so true", "jaxlib:jaxlib/lib/cut.so false", "mine:mine/a/b/ops.so true", "old:old/ops/_C.so true"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhatWasSeenGoesWithItsInstall(t *testing.T) {
	torch := func(version string, basis env.Basis) env.Environment {
		return env.Environment{Packages: []env.Package{{Name: "torch", Version: version, Origin: env.Origin{Basis: basis}}}}
	}
	seen := torch("2.4.0", env.Installed)
	seen.Libraries = []env.Library{{Package: "torch"}, {Path: "loose.so"}}
	seen.Imports, seen.Smoke = []env.Import{{Package: "torch"}}, []env.Smoke{{Package: "torch"}}
	for name, c := range map[string]struct {
		first, second env.Environment
		kept          int
	}{
		"nothing else":        {env.Environment{}, seen, 1},
		"a flag":              {seen, torch("2.4.0", env.Flag), 0},
		"a weaker input":      {seen, torch("2.5.0", env.Declared), 1},
		"a later version":     {seen, torch("2.5.0", env.Installed), 0},
		"a stronger, earlier": {torch("2.5.0", env.Observed), seen, 0},
		"the same build":      {seen, torch("2.4.0", env.Installed), 1},
	} {
		e, err := Merge(Input{Environment: c.first}, Input{Environment: c.second})
		if err != nil || len(e.Libraries) != 1+c.kept || len(e.Imports) != c.kept || len(e.Smoke) != c.kept {
			t.Errorf("%s: got %+v, %v", name, e, err)
		}
	}
}

func TestImportsGoWithWhatTheyRestOn(t *testing.T) {
	one := func(name string, basis env.Basis) env.Environment {
		return env.Environment{Packages: []env.Package{{Name: name, Version: "2", Origin: env.Origin{Basis: basis}}}}
	}
	python := func(version string, basis env.Basis) *env.Component {
		return &env.Component{Version: version, Origin: env.Origin{Basis: basis}}
	}
	seen := env.Environment{
		Python:  python("3.12.1", env.Installed),
		Imports: []env.Import{{Package: "torch"}, {Package: "torchvision", Host: "torch"}, {Package: "jaxlib"}},
	}
	for _, i := range seen.Imports {
		seen.Packages = append(seen.Packages, env.Package{Name: i.Package, Version: "1", Origin: env.Origin{Basis: env.Installed}})
	}
	for name, c := range map[string]struct {
		other env.Environment
		kept  int
	}{
		"the framework":        {one("torch", env.Flag), 1},
		"a companion":          {one("torchvision", env.Flag), 2},
		"an unrelated package": {one("tqdm", env.Flag), 3},
		"a declared framework": {one("torch", env.Declared), 3},
		"a CUDA library":       {one("nvidia-cudnn-cu12", env.Flag), 0},
		"a declared library":   {one("nvidia-cudnn-cu12", env.Declared), 3},
		"another Python":       {env.Environment{Python: python("3.1", env.Flag)}, 0},
		"the same Python":      {env.Environment{Python: python("3.12", env.Flag)}, 3},
	} {
		for _, inputs := range [][]Input{{{Environment: seen}, {Environment: c.other}}, {{Environment: c.other}, {Environment: seen}}} {
			if e, err := Merge(inputs...); err != nil || len(e.Imports) != c.kept {
				t.Errorf("%s: got %+v, %v", name, e.Imports, err)
			}
		}
	}
}
