// Package toolkit finds the system's CUDA toolkit, cuDNN, gcc and glibc.
package toolkit

import (
	"context"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
)

// Result is what was found. A part that is absent is nil or empty.
type Result struct {
	Toolkit    *env.Toolkit
	CuDNN, GCC *env.Component
	Libc       string
}

// Probe examines the machine.
func Probe(context.Context, *host.Host) Result { return Result{} }
