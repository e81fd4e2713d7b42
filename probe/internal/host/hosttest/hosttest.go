// Package hosttest builds small machines for tests.
package hosttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"envcheck/probe/internal/host"
)

// Files maps paths to contents. A content of "-> target" makes a link, and a path that ends in / a folder.
type Files map[string]string

// Write creates the files under dir, all executable. Of several entries for a path, the last wins.
func Write(t testing.TB, dir string, layers ...Files) {
	t.Helper()
	for _, files := range layers {
		for name, content := range files {
			if err := create(filepath.Join(dir, name), strings.HasSuffix(name, "/"), content); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func create(path string, isDir bool, content string) error {
	if isDir {
		return os.MkdirAll(path, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	if target, isLink := strings.CutPrefix(content, "-> "); isLink {
		return os.Symlink(target, path)
	}
	return os.WriteFile(path, []byte(content), 0o755)
}

// New returns a machine that has only these files, and variables given as "NAME=value NAME=value".
func New(t testing.TB, variables string, layers ...Files) *host.Host {
	t.Helper()
	dir := t.TempDir()
	Write(t, dir, layers...)
	vars := map[string]string{}
	for pair := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(pair, "=")
		vars[name] = value
	}
	return &host.Host{FS: host.Rooted(dir), Vars: vars, Dir: "/"}
}
