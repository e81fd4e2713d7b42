package main

import (
	"os"
	"os/exec"
	"path/filepath"

	"envcheck/internal/biglock"
)

// row compares a run of envcheck with another program.
type row struct {
	name string
	// args are envcheck's, with paths from the repository's root.
	args []string
	// baseline is the whole command line to compare with.
	baseline []string
	// cold names the files and folders to drop from the page cache before each run of envcheck.
	cold []string
	// slow marks a row that gets as few runs as a cold one.
	slow bool
}

func offlineRows(python string) []row {
	return []row{{
		name:     "offline check of a 140-package conda list",
		args:     []string{"bench/testdata/conda-list.txt", "--gpu", "RTX 2080 Ti", "--driver", "450.80.02"},
		baseline: []string{python, "-c", "pass"},
	}}
}

// lockRows check a 5 MB lock file of each shape, which they write to folder.
func lockRows(python, folder string) ([]row, error) {
	var rows []row
	for _, shape := range biglock.Shapes() {
		seed, err := os.ReadFile(filepath.Join("probe/internal/project/testdata", shape))
		if err != nil {
			return nil, err
		}
		path := filepath.Join(folder, shape)
		if err := os.WriteFile(path, []byte(biglock.Make(shape, string(seed), 5<<20)), 0o600); err != nil {
			return nil, err
		}
		rows = append(rows, row{
			name:     "offline check of a 5 MB " + shape,
			args:     []string{path, "--gpu", "A100", "--fail-on", "never"},
			baseline: []string{python, "-c", "pass"},
			slow:     true,
		})
	}
	return rows, nil
}

// liveRows check this machine and a Python environment. Without nvidia-smi there are none.
func liveRows(envcheck, python, prefix string) []row {
	smi, err := exec.LookPath("nvidia-smi")
	if err != nil {
		return nil
	}
	warm := row{name: "live check", args: []string{"--python", python, "--fail-on", "never"}, baseline: []string{smi}}
	if !canEvict {
		return []row{warm}
	}
	cold := warm
	cold.name, cold.cold = "live check, cold page cache", []string{envcheck, prefix}
	return []row{warm, cold}
}
