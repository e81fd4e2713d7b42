//go:build !unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

// become runs a program as a child, since there is no exec here, and returns its exit code.
func become(program string, args []string) (exitCode, error) {
	// The console sends Ctrl-C to the child too, and the child decides what comes of it.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	child := &exec.Cmd{Path: program, Args: args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	err := child.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitCode(exit.ExitCode()), nil
	}
	return 0, err
}
