//go:build integration && linux && amd64

package release

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// testVersion is a release candidate with later commits, which pip and dpkg each spell their own way.
const testVersion = "9.8.7-rc1-2-gabc1234"

var checkout, dist string

func TestMain(m *testing.M) {
	if err := withRelease(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// withRelease builds the Linux targets once, and runs the tests on them.
func withRelease(m *testing.M) (err error) {
	if checkout, err = filepath.Abs("../../.."); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "envcheck-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	dist = filepath.Join(scratch, "new dist")
	build := exec.Command("make", "-C", checkout, "release", "DIST="+dist, "VERSION="+testVersion, "TARGETS=linux_amd64 linux_amd64_static linux_arm64_static")
	build.Stdout, build.Stderr = os.Stdout, os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("make release: %w", err)
	}
	m.Run()
	return nil
}

func binary(target string) string { return filepath.Join(dist, target, "envcheck") }

// expect runs a command in dir, checks its exit code and that its output holds each phrase, and returns the output.
func expect(t *testing.T, dir string, command []string, code int, phrases ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != code {
		t.Fatalf("%q: exit code %d, want %d\n%s", command, got, code, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(string(output), phrase) {
			t.Errorf("%q: no %q in\n%s", command, phrase, output)
		}
	}
	return string(output)
}

// run runs a command that must succeed.
func run(t *testing.T, command ...string) string {
	t.Helper()
	return strings.TrimSpace(expect(t, t.TempDir(), command, 0))
}

func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("needs %s", program)
	}
}

func copyFile(t *testing.T, from, to string) {
	t.Helper()
	run(t, "install", "-D", from, to)
}

// samples copies into dir two package lists, old.txt and new.txt, and the venv train, which has torch for CUDA 12.1.
func samples(t *testing.T, dir string) string {
	t.Helper()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(checkout, "testdata/script/files"))); err != nil {
		t.Fatal(err)
	}
	return dir
}

// checksLists shows that the envcheck which a command starts passes a good environment and fails a bad one, outside the checkout.
func checksLists(t *testing.T, envcheck ...string) {
	t.Helper()
	dir := samples(t, t.TempDir())
	expect(t, dir, append(envcheck, "new.txt", "--gpu", "RTX 3090", "--driver", "535.104.05"), 0, "PASS: ")
	expect(t, dir, append(envcheck, "old.txt", "--gpu", "RTX 3090"), 1, "error[gpu-cuda]")
}
