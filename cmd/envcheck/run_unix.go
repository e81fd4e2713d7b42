//go:build unix

package main

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"slices"
	"syscall"

	"envcheck/cmd/envcheck/internal/inherited"
	"envcheck/cmd/envcheck/internal/room"
)

// become replaces this process with a program, and returns only if it cannot.
func become(program string, args []string) (exitCode, error) {
	room.HandOver(0, program, args)
	runtime.LockOSThread() // the signal mask belongs to the thread
	inherited.Restore()
	err := syscall.Exec(program, args, os.Environ())
	if errors.Is(err, syscall.ENOEXEC) && isText(program) { // a shell runs a script without a shebang too
		err = syscall.Exec("/bin/sh", slices.Concat([]string{"sh", "--", program}, args[1:]), os.Environ())
	}
	return exitCannotStart, err
}

func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 256)
	n, _ := file.Read(head)
	return !bytes.Contains(head[:n], []byte{0})
}
