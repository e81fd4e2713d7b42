//go:build !unix

package subprocess

import "os/exec"

// isolate leaves the default in place, which kills the program alone: there are no process groups here.
func isolate(*exec.Cmd) {}
