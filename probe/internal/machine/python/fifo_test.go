//go:build unix

package python

import (
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"envcheck/probe/internal/host"
	"envcheck/probe/internal/host/hosttest"
)

func TestFIFOsDoNotBlock(t *testing.T) {
	dir := t.TempDir()
	hosttest.Write(t, dir, install("/py", "3.11.7"), wheel(site, "torch-2.1.0", "pip"), files{site + "torch/": "", site + "jax-1.0.dist-info/": "", site + "b.pth": "/pipe"})
	for _, path := range []string{site + "torch/version.py", site + "jax-1.0.dist-info/METADATA", site + "a.pth", "/pipe"} {
		if err := syscall.Mkfifo(filepath.Join(dir, path), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	result, err := Probe(t.Context(), &host.Host{FS: host.Rooted(dir), Dir: "/"}, "/py")
	want := []string{"torch 2.1.0 pip", "!jax: METADATA is not a regular file", "!torch: not a regular file"}
	if got := summary(result); err != nil || !slices.Equal(got, want) {
		t.Errorf("got  %q, %v\nwant %q", got, err, want)
	}
}
