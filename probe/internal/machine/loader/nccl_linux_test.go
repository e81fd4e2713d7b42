package loader

import (
	"os"
	"testing"

	"envcheck/probe/internal/host"
)

func TestNCCLsRelease(t *testing.T) {
	t.Chdir(t.TempDir())
	compile(t, "opener", opener, "-ldl")
	library(t, "wheel/lib/libnccl.so.2", "")
	write(t, "wheel/include/nccl.h", "#define NCCL_MAJOR 2\n#define NCCL_MINOR 27\n#define NCCL_PATCH 5\n")
	library(t, "bare/lib/libnccl.so.2", "")
	library(t, "system/lib/libnccl.so.2.14.3", "", "-Wl,-soname,libnccl.so.2")
	if err := os.Symlink("libnccl.so.2.14.3", "system/lib/libnccl.so.2"); err != nil {
		t.Fatal(err)
	}
	for folder, want := range map[string]string{"wheel": "2.27.5", "system": "2.14.3", "bare": ""} {
		h := host.Local()
		h.Vars = map[string]string{}
		d := newFiles(h)
		p, _ := start(d, "opener")
		if p == nil {
			t.Skip("needs glibc")
		}
		_, fault := p.dlopen(h.Abs(folder+"/lib/libnccl.so.2"), p.main, mode{})
		if got := p.nccl(); fault != nil || got == nil || got.Version != want {
			t.Errorf("%s: got %+v, %+v; want %q", folder, got, fault, want)
		}
		d.close()
	}
}
