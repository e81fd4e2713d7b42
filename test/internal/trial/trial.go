// Package trial puts one question to a real Python and to envcheck: does this command start?
package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

// Trial is a command line of Python's, and where it runs.
type Trial struct {
	// Prefix is a venv or a conda environment, and Args follows its python.
	Prefix string
	Args   []string
	// Folder is the working folder and the home. Variables are set besides a few harmless ones.
	Folder    string
	Variables []string
	// Timeout holds for each program, and MemoryMiB for Python's data.
	Timeout   time.Duration
	MemoryMiB int
}

// Outcome is what Python did.
type Outcome struct {
	Failed bool
	// Stopped is set where it met the cap on time or memory, which says nothing of its imports.
	Stopped bool
	Stderr  string
}

var exception = regexp.MustCompile(`(?m)^[\w.]*(Error|Exception)\b.*`)

// Exception returns the line that names the last exception, or else the last line.
func (o Outcome) Exception() string {
	if all := exception.FindAllString(o.Stderr, -1); all != nil {
		return all[len(all)-1]
	}
	text := strings.TrimSpace(o.Stderr)
	return text[strings.LastIndex(text, "\n")+1:]
}

// Prediction is what envcheck said.
type Prediction struct {
	// Errors holds the messages of those that do not depend on this machine's GPU.
	Errors []string
	Faults []env.ImportFault
	Job    env.Job
}

func (t Trial) run(program string, args ...string) (stdout, stderr []byte, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), t.Timeout)
	defer cancel()
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = t.Folder, &out, &errs, time.Second
	cmd.Env = append([]string{
		"PATH=" + filepath.Join(t.Prefix, "bin") + ":/usr/bin:/bin", "HOME=" + t.Folder,
		"HF_HUB_OFFLINE=1", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1",
	}, t.Variables...)
	if err = cmd.Run(); errors.Is(err, exec.ErrWaitDelay) { // it succeeded, and left a child behind
		err = nil
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return out.Bytes(), errs.Bytes(), err
}

// Python runs the command.
func (t Trial) Python() (Outcome, error) {
	python, err := exec.LookPath(filepath.Join(t.Prefix, "bin", "python"))
	if err != nil {
		return Outcome{}, err
	}
	capped := []string{"-c", `ulimit -c 0; ulimit -d "$0"; exec "$@"`, strconv.Itoa(t.MemoryMiB << 10), python}
	_, stderr, err := t.run("/bin/sh", append(capped, t.Args...)...)
	o := Outcome{Stderr: string(stderr)}
	var exit *exec.ExitError
	switch {
	case errors.Is(err, context.DeadlineExceeded), err != nil && strings.Contains(o.Exception(), "MemoryError"):
		o.Stopped = true
	case errors.As(err, &exit):
		o.Failed = true
	case err != nil:
		return o, err
	}
	return o, nil
}

// Command returns the line that --job takes.
func (t Trial) Command() string {
	line := "python"
	for _, arg := range t.Args {
		quoted, _ := syntax.Quote(arg, syntax.LangBash) // only a NUL fails, which no argument can hold
		line += " " + quoted
	}
	return line
}

// Envcheck asks the binary at that absolute path about the command.
func (t Trial) Envcheck(binary string) (Prediction, error) {
	stdout, stderr, err := t.run(binary, "--format", "json", "--fail-on", "never", "--python", t.Prefix, "--job", t.Command())
	if err != nil {
		return Prediction{}, fmt.Errorf("envcheck: %w: %s", err, stderr)
	}
	var report finding.Report
	if err := json.Unmarshal(stdout, &report); err != nil {
		return Prediction{}, fmt.Errorf("envcheck's report: %w", err)
	}
	if report.Environment.Job == nil {
		return Prediction{}, errors.New("envcheck's report holds no job")
	}
	p := Prediction{Faults: report.Environment.ImportFaults, Job: *report.Environment.Job}
	for _, f := range report.Findings {
		ofHardware := slices.ContainsFunc([]string{"gpu-", "driver-", "cpu-build"}, func(start string) bool { return strings.HasPrefix(f.Rule, start) })
		if f.Severity == finding.Error && !ofHardware {
			p.Errors = append(p.Errors, f.Rule+": "+f.Message)
		}
	}
	return p, nil
}
