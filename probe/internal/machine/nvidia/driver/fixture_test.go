//go:build linux

package driver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/nvidia/nvml"
)

func TestMain(m *testing.M) {
	nvml.Serve()
	os.Exit(m.Run())
}

// tree maps a path to its content, to "-> target" for a link, or to large.
type tree map[string]string

const large = "<20 MB>"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, root string, trees ...tree) {
	t.Helper()
	for _, files := range trees {
		for name, content := range files {
			file := filepath.Join(root, name)
			must(t, os.MkdirAll(filepath.Dir(file), 0o755))
			must(t, os.RemoveAll(file))
			if target, isLink := strings.CutPrefix(content, "-> "); isLink {
				must(t, os.Symlink(target, file))
				continue
			}
			must(t, os.WriteFile(file, []byte(content), 0o755))
			if content == large {
				must(t, os.Truncate(file, 20<<20))
			}
		}
	}
}

// splitFS shows a made-up machine, but for the temporary folder, whose programs and libraries must really load.
type splitFS struct{ host.FS }

func (s splitFS) pick(path string) host.FS {
	if strings.HasPrefix(path, os.TempDir()) {
		return host.Rooted("/")
	}
	return s.FS
}

func (s splitFS) Open(path string) (host.File, error)   { return s.pick(path).Open(path) }
func (s splitFS) Stat(path string) (os.FileInfo, error) { return s.pick(path).Stat(path) }
func (s splitFS) Resolve(path string) (string, error)   { return s.pick(path).Resolve(path) }

func machine(t testing.TB, vars map[string]string, trees ...tree) *host.Host {
	t.Helper()
	root := t.TempDir()
	write(t, root, trees...)
	return &host.Host{FS: splitFS{host.Rooted(root)}, Vars: vars, Dir: "/", Runs: true}
}

func recordedPath(t testing.TB, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("../../../../../testdata/machines/h200", name))
	must(t, err)
	return path
}

func recorded(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(recordedPath(t, name))
	must(t, err)
	return string(data)
}

func pci(class string) tree {
	return tree{pciDevices + "/0000:00:06.0/vendor": "0x10de\n", pciDevices + "/0000:00:06.0/class": class + "\n"}
}

func module(version string) tree {
	return tree{procFolder + "/version": "NVRM version: NVIDIA UNIX x86_64 Kernel Module  " + version + "  Sat Aug 19 01:15:15 UTC 2023\n"}
}

func libcuda(folder, version string) tree {
	return tree{folder + "/libcuda.so.1": "-> libcuda.so." + version, folder + "/libcuda.so." + version: large}
}

// visible names what a job would get, as in "A100 1g.10gb".
func visible(gpus []env.GPU) string {
	var names []string
	for _, gpu := range gpus {
		if gpu.Visible {
			names = append(names, gpu.Name)
		}
		for _, slice := range gpu.Slices {
			if slice.Visible {
				names = append(names, slice.Name)
			}
		}
	}
	return strings.Join(names, " ")
}

// expect checks the state, and that the detail holds the given words.
func expect(t *testing.T, got Result, state env.DriverState, detail string) {
	t.Helper()
	if got.Driver == nil {
		t.Fatalf("no driver, want state %q", state)
	}
	if got.Driver.State != state || !strings.Contains(got.Driver.Detail, detail) {
		t.Errorf("state %q (%s), want %q (%s)", got.Driver.State, got.Driver.Detail, state, detail)
	}
}
