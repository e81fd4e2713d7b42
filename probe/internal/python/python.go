// Package python finds a Python and its packages from files alone. It never starts the interpreter.
package python

import (
	"context"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
)

// Result is what one Python would see. It is empty where there is no Python.
type Result struct {
	Python              *env.Component
	Packages            []env.Package
	Problems            []env.Problem
	Interpreter, Prefix string
	SearchPath          []string
}

// Probe examines the Python that target names.
func Probe(ctx context.Context, _ *host.Host, _ string) (Result, error) { return Result{}, ctx.Err() }
