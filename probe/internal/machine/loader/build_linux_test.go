package loader

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// compile builds C source with gcc, and skips the test where there is none.
func compile(t testing.TB, output, source string, flags ...string) {
	t.Helper()
	if _, err := exec.LookPath("gcc"); err != nil {
		t.Skip("needs gcc")
	}
	if err := os.MkdirAll(filepath.Dir(output), 0o755); err != nil {
		t.Fatal(err)
	}
	gcc := exec.CommandContext(t.Context(), "gcc", append([]string{"-pipe", "-o", output, "-xc", "-", "-xnone", "-Wl,--no-as-needed"}, flags...)...)
	gcc.Stdin = strings.NewReader(source)
	if out, err := gcc.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", gcc.Args, err, out)
	}
}

func library(t testing.TB, output, source string, flags ...string) {
	t.Helper()
	compile(t, output, source, append([]string{"-shared", "-fPIC", "-nostdlib", "-Wl,-soname," + filepath.Base(output)}, flags...)...)
}

func write(t testing.TB, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}
