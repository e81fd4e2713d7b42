package subprocess

import (
	"bytes"
	"errors"
	"os/exec"
	"slices"
	"syscall"
)

// lastWords are those of envcheck and of Go's runtime, for want of a thread or of memory.
var lastWords = []string{"envcheck: no room", "pthread_create failed", "failed to create new OS thread", "runtime: out of memory", "runtime: cannot allocate memory"}

// LackedRoom reports whether Output failed because of a limit on processes, files or memory.
func LackedRoom(err error) bool {
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		return slices.ContainsFunc(lastWords, func(words string) bool { return bytes.Contains(exit.Stderr, []byte(words)) })
	}
	return slices.ContainsFunc([]error{syscall.EAGAIN, syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE}, func(lack error) bool { return errors.Is(err, lack) })
}
