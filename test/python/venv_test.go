package python

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// venv is what it takes to lay out a venv of python3's, without starting it again.
type venv struct {
	python, settings, site string
	// packaging is the folder of that library, if Python has one, and packagingVersion is its release.
	packaging, packagingVersion string
}

const findPackaging = `
try:
    from pip._vendor import packaging
except ImportError:
    import packaging
print(packaging.__path__[0], packaging.__version__, sep="\n", end="")`

func findVenv(t *testing.T) (v venv) {
	if runtime.GOOS == "windows" {
		t.Skip("a venv has another layout here")
	}
	if exec.Command(*python, "-c", "import venv, importlib.metadata").Run() != nil {
		t.Skipf("needs %s, 3.8 or later", *python)
	}
	model := t.TempDir()
	if out, err := exec.Command(*python, "-m", "venv", "--without-pip", model).CombinedOutput(); err != nil {
		t.Fatalf("making a venv: %v\n%s", err, out)
	}
	settings, err := os.ReadFile(filepath.Join(model, "pyvenv.cfg"))
	if err != nil {
		t.Fatal(err)
	}
	if v.python, err = filepath.EvalSymlinks(filepath.Join(model, "bin/python")); err != nil {
		t.Fatal(err)
	}
	sites, _ := filepath.Glob(filepath.Join(model, "lib/*/site-packages"))
	if len(sites) != 1 {
		t.Fatalf("the venv has these folders for packages: %q", sites)
	}
	v.settings, v.site = string(settings), "venv"+strings.TrimPrefix(sites[0], model)
	if out, err := exec.Command(*python, "-c", findPackaging).Output(); err == nil {
		v.packaging, v.packagingVersion, _ = strings.Cut(string(out), "\n")
	}
	return v
}

func (t *tree) needsPackaging() bool { return strings.Contains(t.String(), "from packaging") }

// write lays a tree out under root, with its site folder inside a venv.
func (v venv) write(t *tree, root string) error {
	files := map[string]string{"venv/pyvenv.cfg": v.settings, v.site + "/README.txt": ""}
	links := map[string]string{"venv/bin/python": v.python}
	if t.needsPackaging() {
		links[v.site+"/packaging"] = v.packaging
		files[v.site+"/packaging-"+v.packagingVersion+".dist-info/METADATA"] = "Name: packaging\nVersion: " + v.packagingVersion + "\n"
	}
	for name, text := range t.files {
		if inside, ok := strings.CutPrefix(name, "site/"); ok {
			name = filepath.Join(v.site, inside)
		}
		files[name] = strings.ReplaceAll(text, "ROOT", root)
	}
	if err := os.MkdirAll(filepath.Join(root, "venv/bin"), 0o755); err != nil {
		return err
	}
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(root, name)); err != nil {
			return err
		}
	}
	return nil
}
