package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"envcheck/internal/version"
)

func micromamba(verb string, args ...string) ([]byte, error) {
	cmd := exec.Command("micromamba", append([]string{verb, "-c", "conda-forge"}, args...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return out, nil
}

// install returns a prefix that holds the specs. Its name follows from them, so that a changed recipe gets a new one.
func (o *options) install(name, specs string) (string, error) {
	prefix := filepath.Join(o.store, fmt.Sprintf("%s-%.4x", name, sha256.Sum256([]byte(specs))))
	done := filepath.Join(prefix, "conda-meta", "complete")
	if _, err := os.Stat(done); err == nil {
		return prefix, nil
	}
	fmt.Fprintln(os.Stderr, "installing", prefix)
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	if _, err := micromamba("create", append([]string{"-q", "-y", "-p", prefix}, strings.Fields(specs)...)...); err != nil {
		return "", err
	}
	return prefix, os.WriteFile(done, nil, 0o644)
}

// record is a conda package, in a channel or installed.
type record struct {
	Name, Version, Build, Subdir string
	Files                        []string
}

func installed(prefix string) (map[string]record, error) {
	paths, _ := filepath.Glob(filepath.Join(prefix, "conda-meta", "*.json"))
	records := map[string]record{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var r record
		if err := json.Unmarshal(text, &r); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		records[r.Name] = r
	}
	return records, nil
}

// releases returns one build of each release that serves a Python such as "3.11", oldest first.
func releases(name, python string) ([]record, error) {
	out, err := micromamba("search", "--json", name)
	if err != nil {
		return nil, err
	}
	var found struct{ Result struct{ Pkgs []record } }
	if err := json.Unmarshal(out, &found); err != nil {
		return nil, fmt.Errorf("searching for %s: %w", name, err)
	}
	byVersion := map[string]record{}
	for _, r := range found.Result.Pkgs {
		fits := r.Subdir == "noarch" || strings.Contains(r.Build, "py"+strings.ReplaceAll(python, ".", ""))
		if fits && !strings.Contains(r.Build, "cuda") && r.Build > byVersion[r.Version].Build {
			byVersion[r.Version] = r
		}
	}
	if len(byVersion) == 0 {
		return nil, fmt.Errorf("no release of %s serves Python %s", name, python)
	}
	var sorted []record
	for _, v := range slices.Sorted(maps.Keys(byVersion)) {
		sorted = append(sorted, byVersion[v])
	}
	slices.SortStableFunc(sorted, func(a, b record) int { return version.ComparePEP440(a.Version, b.Version) })
	return sorted, nil
}
