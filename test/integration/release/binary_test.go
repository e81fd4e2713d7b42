//go:build integration && linux && amd64

package release

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"envcheck/internal/testutil/fakedriver"
	"envcheck/internal/version"
)

func openELF(t *testing.T, target string) *elf.File {
	t.Helper()
	file, err := elf.Open(binary(target))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestNeedsOnlyAnOldGlibc(t *testing.T) {
	file := openELF(t, "linux_amd64")
	needs, err := file.DynamicVersionNeeds()
	if err != nil || len(needs) == 0 {
		t.Fatalf("no versioned libraries: %v", err)
	}
	for _, library := range needs {
		for _, need := range library.Needs {
			if glibc := strings.TrimPrefix(need.Dep, "GLIBC_"); !version.IsNumber(glibc) || version.Order(glibc, "2.17") > 0 {
				t.Errorf("needs %s of %s", need.Dep, library.Name)
			}
		}
	}
	for _, tag := range []elf.DynTag{elf.DT_RPATH, elf.DT_RUNPATH} {
		if paths, err := file.DynString(tag); err != nil || len(paths) > 0 {
			t.Errorf("%v is %q, %v", tag, paths, err)
		}
	}
}

// The binary runs in a root of its own, and not as an argument of the old loader, since it starts itself again to ask NVML.
func TestAsksNVMLOnOldGlibc(t *testing.T) {
	need(t, "micromamba")
	isolated := []string{"unshare", "--map-root-user", "--mount"}
	if output, err := exec.Command(isolated[0], append(isolated[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("needs user and mount namespaces: %v: %s", err, output)
	}
	root := samples(t, t.TempDir())
	tool := filepath.Join(checkout, "packaging/tool")
	run(t, tool, "sysroot") // the first call may install, and print more than the path
	sysroot := run(t, tool, "sysroot")
	for _, library := range []string{"ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libpthread.so.0", "libresolv.so.2"} {
		copyFile(t, filepath.Join(sysroot, "lib64", library), filepath.Join(root, "lib64", library))
	}
	copyFile(t, binary("linux_amd64"), filepath.Join(root, "envcheck"))
	oldCompiler := t.TempDir()
	run(t, "ln", "-s", run(t, tool, "gcc"), filepath.Join(oldCompiler, "gcc"))
	run(t, "env", "PATH="+oldCompiler+":"+os.Getenv("PATH"), filepath.Join(checkout, "testdata/fake-driver/build"), filepath.Join(root, "driver"), "535.104.05", "12020")

	const enter = `mkdir -p proc dev && mount --rbind /proc proc && mount --rbind /dev dev &&
		chroot=$(PATH=$PATH:/usr/sbin command -v chroot) && exec env -i LD_LIBRARY_PATH=/driver FAKE_GPUS="$0" "$chroot" . "$@"`
	inside := func(gpus string, command ...string) []string {
		return slices.Concat(isolated, []string{"sh", "-c", enter, gpus}, command)
	}
	const ampere, kepler = "NVIDIA GeForce RTX 3090:8.6:24576:24000", "Tesla K80:3.7:11441:11000"
	expect(t, root, inside("", "/lib64/libc.so.6"), 0, "version 2.17")
	expect(t, root, inside(ampere, "/envcheck", "--python", "/train", "--require", "gpu"), 0, "RTX 3090", "535.104.05", "PASS: ")
	expect(t, root, inside(ampere, "/envcheck", "--python", "/train", "--format", "json"), 0, `"NVML"`)
	expect(t, root, inside(kepler, "/envcheck", "--python", "/train"), 1, "K80", "error[")
	expect(t, root, inside("", "/envcheck", "/old.txt", "--gpu", "RTX 3090"), 1, "error[gpu-cuda]")
}

const fakeSMI = `#!/bin/sh
case $1 in
--query-gpu=*)
  echo 'index, name, uuid, driver_version, memory.total [MiB], memory.free [MiB], mig.mode.current, compute_cap'
  echo "0, NVIDIA GeForce RTX 3090, GPU-00000001-2222-3333-4444-555555555555, $DRIVER, 24576 MiB, 24000 MiB, [N/A], 8.6" ;;
-q) echo "Driver Version : $DRIVER"; echo "CUDA Version : $CUDA" ;;
esac
`

// libcudaFor returns a folder whose libcuda is marked as built for a processor. A static build reads it and cannot load it.
func libcudaFor(t *testing.T, processor elf.Machine, driver, cuda string) string {
	t.Helper()
	const machineOffset = 18
	dir := fakedriver.Build(t, driver, cuda)
	library, err := os.OpenFile(filepath.Join(dir, "libcuda.so.1"), os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer library.Close()
	if _, err := library.WriteAt([]byte{byte(processor), byte(processor >> 8)}, machineOffset); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestStaticBuildsAskSMI(t *testing.T) {
	for target, emulator := range map[string]string{"linux_amd64_static": "", "linux_arm64_static": "qemu-aarch64"} {
		t.Run(target, func(t *testing.T) {
			file := openELF(t, target)
			if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP || p.Type == elf.PT_DYNAMIC }) {
				t.Error("it is linked dynamically")
			}
			envcheck := []string{binary(target)}
			if emulator != "" {
				need(t, emulator)
				envcheck = []string{run(t, "sh", "-c", "command -v "+emulator), binary(target)}
			}
			checksLists(t, envcheck...)

			dir, tools := samples(t, t.TempDir()), t.TempDir()
			if err := os.WriteFile(filepath.Join(tools, "nvidia-smi"), []byte(fakeSMI), 0o755); err != nil {
				t.Fatal(err)
			}
			onDriver := func(driver, cuda string, flags ...string) []string {
				machine := []string{"env", "-i", "PATH=" + tools, "LD_LIBRARY_PATH=" + libcudaFor(t, file.Machine, driver, cuda), "DRIVER=" + driver, "CUDA=" + cuda}
				return slices.Concat(machine, envcheck, []string{"--python", "train"}, flags)
			}
			expect(t, dir, onDriver("535.104.05", "12.2", "--require", "gpu", "--format", "json"), 0, `"nvidia-smi"`, "RTX 3090", "535.104.05")
			expect(t, dir, onDriver("470.57.02", "11.4"), 1, "error[driver-cuda]")
		})
	}
}
