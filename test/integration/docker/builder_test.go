//go:build integration && linux

package docker_test

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"envcheck/test/integration/internal/scene"
)

// builder is buildah with a store of its own, which holds the images envcheck, bare (no shell) and base.
type builder struct{ store, context, binary string }

func newBuilder(t *testing.T) builder {
	t.Helper()
	busybox := staticBusybox()
	if _, err := exec.LookPath("buildah"); err != nil || busybox == "" || os.Geteuid() != 0 {
		t.Skip("needs root, buildah and busybox-static")
	}
	if output, err := exec.CommandContext(t.Context(), "unshare", "--mount", "true").CombinedOutput(); err != nil {
		t.Skipf("buildah needs a mount namespace: %v: %s", err, output)
	}
	b := builder{store: t.TempDir(), context: t.TempDir()}
	b.binary = filepath.Join(b.context, "envcheck")
	compile := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", b.binary, "./cmd/envcheck")
	compile.Dir, compile.Env = scene.Path(), append(os.Environ(), "CGO_ENABLED=0") // the base images have no libc
	output, code := scene.Run(t, compile)
	scene.Expect(t, output, code, 0)
	b.layOut(t, busybox)

	base := scene.Path("test", "integration", "docker", "testdata", "base.Dockerfile")
	b.must(t, b.bud(scene.Path("Dockerfile"), "envcheck", "--build-arg", "BINARY=envcheck")...)
	b.must(t, b.bud(base, "bare", "--target", "bare")...)
	b.must(t, b.bud(base, "base")...)
	return b
}

func staticBusybox() string {
	path, _ := exec.LookPath("busybox")
	file, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	if file.Section(".interp") != nil {
		return ""
	}
	return path
}

// layOut writes the files of a CUDA 12.4 devel image with a torch that has real kernels for 8.0, 9.0 and 12.0.
func (b builder) layOut(t *testing.T, busybox string) {
	t.Helper()
	const site, cuda = "root/opt/venv/lib/python3.11/site-packages/", "root/usr/local/cuda-12.4/"
	for name, content := range map[string]string{
		"busybox":                                     scene.Read(t, busybox),
		"root/opt/venv/pyvenv.cfg":                    "home = /usr/bin\nversion = 3.11.9\n",
		"root/opt/venv/bin/python":                    "#!/bin/sh\n",
		site + "torch-2.5.1+cu124.dist-info/METADATA": "Name: torch\nVersion: 2.5.1+cu124\n",
		site + "torch/__init__.py":                    "",
		site + "torch/version.py":                     "__version__ = '2.5.1+cu124'\ncuda = '12.4'\n",
		site + "torch/lib/libtorch_cuda.so":           scene.Read(t, scene.Path("testdata", "kernels", "sm80-sm90-sm120-compressed.so")),
		cuda + "compat/libcuda.so.550.54.15":          "stand-in",
		cuda + "lib64/stubs/libcuda.so":               "stand-in",
	} {
		path := filepath.Join(b.context, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		scene.Write(t, path, content)
	}
	for link, target := range map[string]string{
		"root/usr/local/cuda":             "cuda-12.4",
		cuda + "compat/libcuda.so.1":      "libcuda.so.550.54.15",
		cuda + "lib64/stubs/libcuda.so.1": "libcuda.so",
	} {
		if err := os.Symlink(target, filepath.Join(b.context, link)); err != nil {
			t.Fatal(err)
		}
	}
}

func (b builder) buildah(t *testing.T, args ...string) (string, int) {
	t.Helper()
	store := []string{"--storage-driver", "vfs", "--root", filepath.Join(b.store, "root"), "--runroot", filepath.Join(b.store, "run")}
	return scene.Run(t, exec.CommandContext(t.Context(), "buildah", append(store, args...)...))
}

func (b builder) must(t *testing.T, args ...string) string {
	t.Helper()
	output, code := b.buildah(t, args...)
	if code != 0 {
		t.Fatalf("buildah %q: exit %d\n%s", args, code, output)
	}
	return strings.TrimSpace(output)
}

func (b builder) bud(file, tag string, flags ...string) []string {
	return slices.Concat([]string{"bud", "--isolation", "chroot", "--pull-never", "-f", file, "-t", "localhost/" + tag}, flags, []string{b.context})
}

func (b builder) example(t *testing.T, name, tag string, arguments ...string) (string, int) {
	t.Helper()
	flags := []string{"--build-arg", "ENVCHECK_IMAGE=localhost/envcheck"}
	for _, argument := range arguments {
		flags = append(flags, "--build-arg", argument)
	}
	return b.buildah(t, b.bud(scene.Path("docs", "examples", "docker", name+".Dockerfile"), tag, flags...)...)
}

func (b builder) run(t *testing.T, image string, flags []string, command ...string) (string, int) {
	t.Helper()
	container := b.must(t, "from", "--pull-never", "localhost/"+image)
	return b.buildah(t, slices.Concat([]string{"run", "--isolation", "chroot"}, flags, []string{container, "--"}, command)...)
}

// withoutSystem checks the pool in a bare chroot, as a user who owns nothing in it and has only PATH.
func (b builder) withoutSystem(t *testing.T, root string) {
	t.Helper()
	const nobody = 65534
	cmd := exec.CommandContext(t.Context(), "/usr/local/bin/envcheck", strings.Fields(pool)...)
	cmd.Dir, cmd.Env = "/", []string{"PATH=/opt/venv/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, code := scene.Run(t, cmd)
	scene.Expect(t, output, code, 0, "PASS")
}
