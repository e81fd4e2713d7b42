package python

import (
	"testing"

	"envcheck/probe/internal/host/hosttest"
)

func TestMainModule(t *testing.T) {
	h := hosttest.New(t, "", hosttest.Files{
		"s/my_lib-1.dist-info/top_level.txt": "tests\nMy_Lib\n", "s/tests/__init__.py": "",
		"s/odd-1.dist-info/top_level.txt": "_fast\nother\nnever_installed\n", "s/other.py": "", "s/_fast.py": "",
		"s/two-1.dist-info/top_level.txt": "tests\nother\n",
		"s/unlisted-1.dist-info/":         "", "s/unlisted/__init__.py": "",
		"s/meta-1.dist-info/top_level.txt": "\n",
	})
	catalog := NewCatalog(h, []string{"/s"}, nil)
	for name, want := range map[string]string{"my-lib": "My_Lib", "odd": "other", "two": "", "unlisted": "unlisted", "meta": ""} {
		if got := catalog.Find(name).MainModule(); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
