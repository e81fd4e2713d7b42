package design

import (
	"io/fs"
	"slices"
	"testing"

	"github.com/BurntSushi/toml"

	"envcheck/data"
)

func TestTheProbeRecordsTheVariablesThatPackagesName(t *testing.T) {
	var probe struct{ Variables []string }
	if _, err := toml.DecodeFS(data.Files, "probe/names.toml", &probe); err != nil {
		t.Fatal(err)
	}
	names, _ := fs.Glob(data.Files, "packages/*.toml")
	found := 0
	for _, name := range names {
		var file struct{ Package map[string]map[string]any }
		if _, err := toml.DecodeFS(data.Files, name, &file); err != nil {
			t.Fatal(err)
		}
		for pkg, keys := range file.Package {
			for _, key := range []string{"targets_variable", "any_cudnn_variable"} {
				variable, named := keys[key].(string)
				if !named {
					continue
				}
				if found++; !slices.Contains(probe.Variables, variable) {
					t.Errorf("%s names %s, which probe/names.toml does not list", pkg, variable)
				}
			}
		}
	}
	if found == 0 {
		t.Error("no package names a variable")
	}
}
