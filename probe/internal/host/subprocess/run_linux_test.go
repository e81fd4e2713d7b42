package subprocess

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"envcheck/probe/internal/host"
)

// eventually waits for a condition, for far longer than it takes.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func awaitPID(t *testing.T, file string) (pid string) {
	t.Helper()
	eventually(t, "the program to start", func() bool {
		data, _ := os.ReadFile(file)
		pid = strings.TrimSpace(string(data))
		return pid != ""
	})
	return pid
}

func awaitDeath(t *testing.T, pid string) {
	t.Helper()
	eventually(t, "process "+pid+" to end", func() bool {
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func TestFailureKeepsBothStreamsAndSeesOnlyTheHostsVariables(t *testing.T) {
	t.Setenv("OURS", "leaked")
	h := &host.Host{Vars: map[string]string{"THEIRS": "seen"}, Runs: true}
	output, err := Output(t.Context(), h, "/bin/sh", "-c", "echo $THEIRS$OURS; echo bad >&2; exit 3")
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || string(output) != "seen\n" || exit.ExitCode() != 3 || string(exit.Stderr) != "bad\n" {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestRefusals(t *testing.T) {
	if _, err := Output(t.Context(), &host.Host{}, "/bin/sh", "-c", ":"); !errors.Is(err, ErrRefused) {
		t.Errorf("a host that may not run: got %v", err)
	}
	if _, err := Output(t.Context(), host.Local(), "/bin/sh", "-c", "yes"); !errors.Is(err, ErrTooLong) {
		t.Errorf("endless output: got %v", err)
	}
}

func TestCancellingKillsGrandchildren(t *testing.T) {
	file := filepath.Join(t.TempDir(), "pid")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error, 1)
	go func() {
		_, err := Output(ctx, host.Local(), "/bin/sh", "-c", `sleep 120 & echo $! >"$0"; wait`, file)
		done <- err
	}()
	pid := awaitPID(t, file)
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	awaitDeath(t, pid)
}

func TestWhatAProgramLeavesBehindIsEnded(t *testing.T) {
	output, err := Output(t.Context(), host.Local(), "/bin/sh", "-c", "sleep 120 & echo $!")
	if err != nil {
		t.Fatal(err)
	}
	awaitDeath(t, strings.TrimSpace(string(output)))
}

func TestAProgramDiesWithItsKilledParent(t *testing.T) {
	if file := os.Getenv("PID_FILE"); file != "" {
		_, _ = Output(t.Context(), host.Local(), "/bin/sh", "-c", `echo $$ >"$0"; exec sleep 120`, file)
		return
	}
	file := filepath.Join(t.TempDir(), "pid")
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	parent := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), "PID_FILE="+file)
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	pid := awaitPID(t, file)
	kill()
	_ = parent.Wait()
	awaitDeath(t, pid)
}
