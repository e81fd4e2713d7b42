//go:build gpu && linux

package gpu

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const visibleDevices = "CUDA_VISIBLE_DEVICES"

// installation is the user's Python, which is only ever read.
type installation struct{ Python, Prefix, Site string }

func findInstallation(t *testing.T) installation {
	const ask = `import importlib.util as u, json, os, sys
torch = u.find_spec("torch") or sys.exit("torch is not installed")
print(json.dumps({"Python": sys.executable, "Prefix": sys.prefix, "Site": os.path.dirname(os.path.dirname(torch.origin))}))`
	cmd := exec.Command(cmp.Or(os.Getenv("ENVCHECK_GPU_PYTHON"), "python3"), "-B", "-c", ask)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	must(t, err)
	var in installation
	must(t, json.Unmarshal(out, &in))
	return in
}

// scene is the Python and the variables that a staging gives to the job and to envcheck alike.
type scene struct {
	installation
	t         *testing.T
	variables []string
}

func newScene(t *testing.T, in installation, stage func(*scene)) *scene {
	s := &scene{installation: in, t: t, variables: []string{"PYTHONDONTWRITEBYTECODE=1"}}
	if stage != nil {
		stage(s)
	}
	return s
}

func (s *scene) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Env = append(os.Environ(), s.variables...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// find returns the files that match, and stops the test if there are none: nothing would be staged.
func (s *scene) find(folder, pattern string) []string {
	matches, err := fs.Glob(os.DirFS(folder), pattern)
	if err != nil || len(matches) == 0 {
		s.t.Fatalf("cannot stage this: %s has no %s", folder, pattern)
	}
	for i, match := range matches {
		matches[i] = filepath.Join(folder, match)
	}
	return matches
}

func set(name, value string) func(*scene) {
	return func(s *scene) { s.variables = append(s.variables, name+"="+value) }
}

func (s *scene) searchFirst(folder string) {
	set("LD_LIBRARY_PATH", strings.TrimSuffix(folder+":"+os.Getenv("LD_LIBRARY_PATH"), ":"))(s)
}

func toolkit() string { return cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda") }

func toolkitLibraries(s *scene) { s.searchFirst(s.find(toolkit(), "lib64")[0]) }

func stubDriver(s *scene) {
	folder := s.t.TempDir()
	must(s.t, os.Symlink(s.find(toolkit(), "lib64/stubs/libcuda.so")[0], filepath.Join(folder, "libcuda.so.1")))
	s.searchFirst(folder)
}

// hollow puts first on the path a library with that soname and no symbols.
func hollow(soname string) func(*scene) {
	return func(s *scene) {
		folder := s.t.TempDir()
		gcc := s.command("gcc", "-shared", "-Wl,-soname,"+soname, "-o", filepath.Join(folder, soname), "-x", "c", os.DevNull)
		if out, err := gcc.CombinedOutput(); err != nil {
			s.t.Fatalf("%s: %v\n%s", gcc, err, out)
		}
		s.searchFirst(folder)
	}
}

func hollowWheelLibrary(name string) func(*scene) {
	return func(s *scene) { hollow(filepath.Base(s.find(s.Site, "nvidia/*/lib/"+name+".so.*")[0]))(s) }
}

// without moves the scene to a venv of links to the user's, less the files of site-packages that match.
func without(patterns ...string) func(*scene) {
	return func(s *scene) {
		s.find(s.Prefix, "pyvenv.cfg")
		var removed []string
		for _, pattern := range patterns {
			removed = append(removed, s.find(s.Site, pattern)...)
		}
		// The folders above a library are real ones, so that $ORIGIN/.. stays inside the new venv.
		kept := slices.Concat(removed, []string{s.Python}, s.find(s.Site, "torch/lib/*.so"), s.find(s.Site, "nvidia/*/lib/*.so*"),
			s.find(s.Site, "torchvision/*.so"), s.find(s.Site, "*.dist-info/METADATA"))
		folders := map[string]bool{}
		for _, file := range kept {
			for dir := filepath.Dir(file); len(dir) > len(s.Prefix); dir = filepath.Dir(dir) {
				folders[dir] = true
			}
		}
		farm := s.t.TempDir()
		s.link(s.Prefix, farm, folders, removed)
		s.Python = filepath.Join(farm, strings.TrimPrefix(s.Python, s.Prefix))
	}
}

// link fills the folder to with links to the entries of from. It makes real folders for those named.
func (s *scene) link(from, to string, folders map[string]bool, removed []string) {
	entries, err := os.ReadDir(from)
	must(s.t, err)
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch link, err := os.Readlink(source); {
		case slices.Contains(removed, source):
		case folders[source]:
			must(s.t, os.Mkdir(target, 0o755))
			s.link(source, target, folders, removed)
		case err == nil && filepath.Base(link) == link: // lib64 -> lib must not lead back to the original
			must(s.t, os.Symlink(link, target))
		default:
			must(s.t, os.Symlink(source, target))
		}
	}
}
