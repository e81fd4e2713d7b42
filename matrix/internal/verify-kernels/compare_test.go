package main

import (
	"strings"
	"testing"

	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

func TestCompare(t *testing.T) {
	matrix, err := tables.Load()
	if err != nil {
		t.Fatal(err)
	}
	const cubins = "3.5 5.0 6.0 6.1 7.0 7.5"
	for _, c := range []struct{ version, cubins, ptx, want string }{
		{"1.10.0", cubins, "5.0", "agrees"},
		{"1.10.0", cubins, "", "differs"},
		{"1.10.0", cubins + " 8.0", "5.0", "differs"},
		{"1.5.0", "3.7 5.0 6.0 6.1 7.0 7.5", "3.7", "unlisted"}, // only another channel has it
		{"9.0.0", cubins, "5.0", "unlisted"},
	} {
		sets := []env.KernelSet{{Cubins: strings.Fields(c.cubins), PTX: strings.Fields(c.ptx), Count: 300}, {Cubins: []string{"7.0"}, Count: 2}}
		results := compare(resolve.New(matrix, &env.Environment{
			Packages:  []env.Package{{Name: "torch", Version: c.version, Installer: env.Conda, Build: "cuda102py37_1", Channel: "conda-forge"}},
			Libraries: []env.Library{{Path: "torch/lib/libtorch_cuda.so", Package: "torch", KernelSets: sets}},
		}))
		if len(results) != 1 || !strings.HasPrefix(results[0].String(), c.want) || results[0].agrees() != (c.want == "agrees") {
			t.Errorf("%+v: got %v", c, results)
		}
	}
}

func TestAPrefixWithNothingToCompareIsAnError(t *testing.T) {
	for _, prefixes := range [][]string{nil, {t.TempDir()}} {
		if _, err := run(prefixes); err == nil {
			t.Errorf("%q passed", prefixes)
		}
	}
}
