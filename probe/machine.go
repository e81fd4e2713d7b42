// Package probe gathers the facts about a GPU environment, from this machine or from files. It judges nothing.
package probe

import (
	"context"
	"runtime"
	"time"

	"envcheck/probe/env"
)

// Options says what Machine looks at. The zero value looks at everything.
type Options struct {
	Python                   string
	Timeout                  time.Duration
	SkipDriver, SkipPackages bool
}

// Machine gathers the facts about this machine.
func Machine(ctx context.Context, _ Options) (env.Environment, error) {
	return env.Environment{Platform: &env.Platform{OS: runtime.GOOS, Arch: runtime.GOARCH}}, ctx.Err()
}

// ServeChild must be the first call in main.
func ServeChild() {}
