// Command bench times whole runs of envcheck beside other programs. Run it with `make bench`.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
)

func main() {
	envcheck := flag.String("envcheck", "bin/envcheck", "the binary to time")
	python := flag.String("python", "python3", "the interpreter to compare with, and whose environment the live check reads")
	runs := flag.Int("runs", 100, "timed runs of each command")
	imageMB := flag.Int("image-mb", 400, "the unpacked size of the generated image; 0 leaves its row out")
	flag.Parse()
	if err := run(*envcheck, *python, *runs, *imageMB); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(envcheck, python string, runs, imageMB int) error {
	if runs < 1 {
		return errors.New("-runs must be 1 or more")
	}
	python, prefix, err := realInterpreter(python)
	if err != nil {
		return err
	}
	venv, err := os.MkdirTemp("", "envcheck-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(venv)
	// An empty venv leaves out the .pth files of installed packages, which can slow Python several times over.
	if out, err := exec.Command(python, "-m", "venv", "--without-pip", venv).CombinedOutput(); err != nil {
		return fmt.Errorf("making a venv: %w\n%s", err, out)
	}
	fmt.Printf("%s/%s, %d cores, %s in an empty venv; medians of %d interleaved runs\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), python, runs)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "benchmark\tenvcheck\tpeak RSS\tbaseline\ttime\tpeak RSS\tratio")
	live := liveRows(envcheck, python, prefix)
	if len(live) == 0 {
		defer fmt.Println("\nThe live check was skipped: there is no nvidia-smi.")
	}
	bare := filepath.Join(venv, "bin", "python3")
	locks, err := lockRows(bare, venv)
	if err != nil {
		return err
	}
	logs, err := logRows(venv)
	if err != nil {
		return err
	}
	images, err := imageRows(envcheck, venv, imageMB)
	if err != nil {
		return err
	}
	fleets, err := fleetRows(venv)
	if err != nil {
		return err
	}
	for _, r := range slices.Concat(offlineRows(bare), locks, logs, fleets, images, live) {
		rounds := runs
		if len(r.cold) > 0 || r.slow {
			rounds = min(runs, coldRuns)
			r.name += fmt.Sprintf(" (%d runs)", rounds)
		}
		results, err := interleave(rounds, evictor(r.cold...), append([]string{envcheck}, r.args...), r.baseline)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		ours, theirs := results[0], results[1]
		baseline := filepath.Base(r.baseline[0]) + " " + strings.ReplaceAll(strings.Join(r.baseline[1:], " "), venv+string(filepath.Separator), "")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%.2f\n", r.name, ours.cells(), baseline, theirs.cells(), float64(ours.median())/float64(theirs.median()))
	}
	return table.Flush()
}

// realInterpreter looks behind a pyenv shim, whose own start-up would flatter envcheck.
func realInterpreter(python string) (executable, prefix string, err error) {
	out, err := exec.Command(python, "-c", "import sys; print(sys.executable); print(sys.prefix)").Output()
	if err != nil {
		return "", "", fmt.Errorf("%s: %w", python, err)
	}
	executable, prefix, _ = strings.Cut(strings.TrimSpace(string(out)), "\n")
	return strings.TrimSpace(executable), prefix, nil
}
