package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"envcheck/internal/testutil/fakedriver"
)

// gatedShell returns a function that makes a shell on a healthy machine, in which $RUN is the gate.
func gatedShell(t *testing.T) func(script string) *exec.Cmd {
	driver := fakedriver.Build(t, "535.104.05", "12.2")
	venv, err := filepath.Abs(filepath.Join(testdata, "script", "files", "train"))
	if err != nil {
		t.Fatal(err)
	}
	return func(script string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + driver, "FAKE_GPUS=A100:8.0:40960:40000", "VENV=" + venv}
		return cmd
	}
}

const gated = `envcheck run --python "$VENV" -- `

func TestRunLeavesTheProcessAsItWas(t *testing.T) {
	shell := gatedShell(t)
	for name, c := range map[string]struct{ before, job string }{
		"signals":            {`trap '' PIPE TERM USR1 HUP QUIT;`, `grep -E '^Sig(Ign|Blk)' /proc/self/status`},
		"default signals":    {``, `grep -E '^Sig(Ign|Blk)' /proc/self/status`},
		"descriptors":        {`exec 7</dev/null <&-;`, `ls /proc/self/fd`},
		"standard input":     {``, `cat`},
		"environment":        {``, `env`},
		"limits":             {`ulimit -Sn 200;`, `cat /proc/self/limits`},
		"children":           {``, `sh -c 'read -r list < /proc/$$/task/$$/children; echo "[$list]"'`},
		"flags of its own":   {``, `echo --help -v`},
		"blocked from above": {`env --block-signal=TERM true || exec echo old env; set -- env --block-signal=TERM,URG;`, `grep SigBlk /proc/self/status`},
	} {
		t.Run(name, func(t *testing.T) {
			var outputs []string
			for _, gate := range []string{"", gated} {
				cmd := shell(c.before + ` exec "$@" ` + gate + c.job)
				cmd.Stdin = strings.NewReader("for the job\n")
				out, err := cmd.Output()
				if err != nil || len(out) == 0 {
					t.Fatalf("%s: %v, output %q", cmd, err, out)
				}
				outputs = append(outputs, string(out))
			}
			if outputs[0] != outputs[1] {
				t.Errorf("without the gate:\n%s\nbehind it:\n%s", outputs[0], outputs[1])
			}
		})
	}
}

func TestRunKeepsThePIDAndPassesSignalsAndTheExitCode(t *testing.T) {
	cmd := gatedShell(t)(`exec ` + gated + `sh -c 'trap "exit 42" TERM; echo $$; while :; do sleep 0.05; done'`)
	stdout, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("the shell did not start")
	}
	if pid, _ := bufio.NewReader(stdout).ReadString('\n'); strings.TrimSpace(pid) != strconv.Itoa(cmd.Process.Pid) {
		t.Errorf("the job has PID %q, want %d", pid, cmd.Process.Pid)
	}
	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if code, err := exitCodeOf(cmd.Wait()); code != 42 {
		t.Errorf("exit code %d (%v), want 42", code, err)
	}
}

func TestRunFindsThePythonOfAScript(t *testing.T) {
	shell, dir := gatedShell(t), t.TempDir()
	venv := filepath.Join(dir, "my venv")
	if err := os.CopyFS(venv, os.DirFS(filepath.Join(testdata, "script", "files", "train"))); err != nil {
		t.Fatal(err)
	}
	python, script := filepath.Join(venv, "bin", "python"), filepath.Join(venv, "bin", "torchrun")
	if os.Chmod(python, 0o755) != nil || os.Symlink(venv, filepath.Join(dir, "v")) != nil {
		t.Fatal("the venv could not be set up")
	}
	for _, head := range []string{
		"#!" + dir + "/v/bin/python -u",
		"#!/usr/bin/env -S PATH=" + dir + "/v/bin python -u",
		fmt.Sprintf("#!/bin/sh\n'''exec' %q \"$0\" \"$@\"\n' '''", python),
		"#!/bin/sh\n'''exec' \"$(dirname -- \"$(realpath -- \"$0\")\")\"/'python' \"$0\" \"$@\"\n' '''",
	} {
		if err := os.WriteFile(script, []byte(head+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		// Too little memory makes it refuse, with a report that shows what was checked.
		out, err := shell("envcheck run --min-free 1TiB nice -n 5 '" + script + "'").CombinedOutput()
		if code, _ := exitCodeOf(err); code != int(exitRefused) || !strings.Contains(string(out), "2.4.0") {
			t.Errorf("%s: exit code %d\n%s", head, code, out)
		}
	}
}
