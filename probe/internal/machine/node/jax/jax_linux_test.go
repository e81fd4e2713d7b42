package jax

import (
	"os"
	"slices"
	"testing"

	"envcheck/probe/env"
	"envcheck/probe/internal/host/hosttest"
)

// constants puts flags among the constants of this test's own binary, which stands for jaxlib's.
var constants = "xla_dump_to\x00xla_kept\x00R\x0bxla_removedR"

func TestInspect(t *testing.T) {
	self, err := os.ReadFile("/proc/self/exe")
	if err != nil || constants == "" {
		t.Fatal(err)
	}
	e := env.Environment{
		Variables: map[string]string{"XLA_FLAGS": "--xla_kept='a --b' --xla_removed=1"},
		Packages:  []env.Package{{Name: "jaxlib", Path: "/s"}, {Name: "jax-cuda13-pjrt", Path: "/s"}, {Name: "jax-cuda13-plugin", Path: "/s"}},
	}
	h := hosttest.New(t, "", hosttest.Files{"/s/jaxlib/xla_extension.so": string(self), "/s/jax_cuda13_plugin/version.py": ""})
	got := Inspect(h, e)
	if !slices.Equal(got[0].UnknownFlags, []string{"--xla_removed"}) || got[1].Lacks == "" || got[2].Lacks != "" {
		t.Errorf("%+v", got)
	}
	if got := Inspect(hosttest.New(t, "", hosttest.Files{"/s/jaxlib/xla_extension.so": "no library"}), e); got[0].UnknownFlags != nil {
		t.Errorf("an unreadable library lacks %q", got[0].UnknownFlags)
	}
	for value, missing := range map[string]bool{"xla_kept=1": true, "/s/jax_cuda13_plugin/version.py": false} {
		if e.Variables["XLA_FLAGS"] = value; Inspect(h, e)[0].NoFlagsFile != missing {
			t.Errorf("%s: NoFlagsFile is not %v", value, missing)
		}
	}
}
