package main

import (
	"os"
	"os/exec"
	"path/filepath"

	"envcheck/internal/testutil/biglock"
)

const (
	noTorchEnv = skipped("-torch-env is not given")
	noDriver   = skipped("there is no nvidia-smi")
)

func (b *bench) barePython() command {
	return command{name: "python3 -c pass", line: []string{b.path("bin/python3"), "-c", "pass"}}
}

func (b *bench) offlineCheck() command {
	return b.check("offline, 140-package conda list", "bench/testdata/conda-list.txt", "--gpu", "RTX 2080 Ti", "--driver", "450.80.02")
}

func (b *bench) offline() error {
	return b.compare(row{ours: b.offlineCheck(), baseline: b.barePython(), target: 1.5})
}

func (b *bench) torchCheck(gpu string) command {
	return b.check("torch environment on "+gpu, "--python", b.torchEnv, "--gpu", gpu)
}

// torch checks a real environment for an old GPU and a new one, since an error also costs the search for its fix.
func (b *bench) torch() error {
	if b.torchEnv == "" {
		return noTorchEnv
	}
	importing := command{name: "import torch", line: []string{filepath.Join(b.torchEnv, "bin", "python"), "-c", "import torch"}}
	return b.compare(
		row{ours: b.torchCheck("V100"), baseline: importing, target: 1.0 / 20, runs: someRuns},
		row{ours: b.torchCheck("A100"), baseline: importing, target: 1.0 / 20, runs: someRuns},
	)
}

func (b *bench) liveCheck() command { return b.check("live check", "--python", b.python) }

// live checks this machine and a Python environment.
func (b *bench) live() error {
	smi, err := exec.LookPath("nvidia-smi")
	if err != nil {
		return noDriver
	}
	warm := row{ours: b.liveCheck(), baseline: command{name: "nvidia-smi", line: []string{smi}}, target: 1}
	rows := []row{warm}
	if exec.Command(b.python, "-c", "import torch").Run() == nil {
		collect := command{name: "collect_env", line: []string{b.python, "-W", "ignore", "-m", "torch.utils.collect_env"}}
		rows = append(rows, row{ours: warm.ours, baseline: collect, target: 1.0 / 50, runs: fewRuns})
	} else {
		err = skipped("-python cannot import torch, which the collect_env row needs")
	}
	if canEvict {
		cold := row{ours: warm.ours, baseline: warm.baseline, runs: fewRuns, cold: []string{b.envcheck, b.prefix}}
		cold.ours.name += ", cold page cache"
		rows = append(rows, cold)
	}
	if err := b.compare(rows...); err != nil {
		return err
	}
	return err
}

// locks checks a 5 MB lock file of each shape.
func (b *bench) locks() error {
	var rows []row
	for _, shape := range biglock.Shapes() {
		seed, err := os.ReadFile(filepath.Join("probe/internal/input/manifest/testdata", shape))
		if err != nil {
			return err
		}
		if err := os.WriteFile(b.path(shape), []byte(biglock.Make(shape, string(seed), 5<<20)), 0o600); err != nil {
			return err
		}
		rows = append(rows, row{ours: b.check("offline, 5 MB "+shape, b.path(shape), "--gpu", "A100"), baseline: b.barePython(), runs: fewRuns})
	}
	return b.compare(rows...)
}
