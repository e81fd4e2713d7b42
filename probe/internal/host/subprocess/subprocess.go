// Package subprocess starts the machine's programs in such a way that none can hang the check or outlive it.
package subprocess

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"time"

	"envcheck/probe/internal/host"
)

const (
	maxStdout = 4 << 20
	maxStderr = 4 << 10
	// pipeGrace is how long a process that the program left behind may keep its output open.
	pipeGrace = 200 * time.Millisecond
	// reapGrace is how long a killed program gets to go. One that is stuck in the kernel never does.
	reapGrace = 100 * time.Millisecond
)

// The errors that Output makes itself.
var (
	ErrRefused = errors.New("this machine's programs may not be run")
	ErrTooLong = errors.New("too much output")
)

// Output runs a program with the host's variables and no input, and returns its standard output.
//
// A program that fails still has its output returned, with an *exec.ExitError that holds the start of its standard
// error. When ctx ends, the program's process group is killed, and the error wraps ctx.Err().
func Output(ctx context.Context, h *host.Host, path string, args ...string) ([]byte, error) {
	if !h.Runs {
		return nil, fmt.Errorf("%s: %w", path, ErrRefused)
	}
	type result struct {
		stdout []byte
		err    error
	}
	done := make(chan result, 1)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends, so that thread must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		stdout, err := wait(ctx, h, path, args)
		done <- result{stdout, err}
	}()

	var last result
	select {
	case last = <-done:
	case <-ctx.Done():
		select {
		case last = <-done:
		case <-time.After(reapGrace):
			last.err = ctx.Err()
		}
	}
	if last.err == nil {
		return last.stdout, nil
	}
	if ctx.Err() != nil {
		last.err = ctx.Err()
	}
	return last.stdout, fmt.Errorf("%s: %w", path, last.err)
}

func wait(ctx context.Context, h *host.Host, path string, args []string) ([]byte, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stdout := &capped{limit: maxStdout, onFull: stop}
	stderr := &capped{limit: maxStderr, onFull: func() {}}

	cmd := exec.CommandContext(ctx, h.Abs(path), args...)
	cmd.Env = make([]string, 0, len(h.Vars))
	for name, value := range h.Vars {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.WaitDelay = pipeGrace
	isolate(cmd)

	if err := cmd.Start(); err != nil {
		return nil, err
	}
	release := tether(cmd.Process.Pid)
	defer release()
	err := cmd.Wait()
	_ = cmd.Cancel() // ends what the program left behind
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil // the program itself did its work
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		exit.Stderr = stderr.kept.Bytes()
	}
	if stdout.full {
		return nil, ErrTooLong
	}
	return stdout.kept.Bytes(), err
}

// capped keeps the start of a stream and drops the rest.
type capped struct {
	kept   bytes.Buffer
	limit  int
	full   bool
	onFull func()
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - c.kept.Len()
	c.kept.Write(p[:min(room, len(p))])
	if len(p) > room {
		c.full = true
		c.onFull()
	}
	return len(p), nil
}
