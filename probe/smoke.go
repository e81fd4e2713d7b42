package probe

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/smoke"
)

// defaultSmokeLimit allows for a first import from a network file system.
const defaultSmokeLimit = 5 * time.Minute

// smokeTest runs the frameworks of e, which must be h's own, or says why it cannot.
func smokeTest(ctx context.Context, h *host.Host, e env.Environment, interpreter string, o MachineOptions) []env.Smoke {
	var outcomes []env.Smoke
	switch {
	case !slices.ContainsFunc(e.GPUs, func(gpu env.GPU) bool { return gpu.Visible }):
		outcomes = []env.Smoke{{Skipped: "no GPU is visible"}}
	case interpreter == "" || !h.Runs:
		outcomes = []env.Smoke{{Skipped: "there is no Python to run it in"}}
	default:
		limit := cmp.Or(max(o.Timeout, 0), defaultSmokeLimit)
		progress := o.Progress
		if progress == nil {
			progress = func(string) {}
		}
		defer progress("")
		outcomes = smoke.Test{Host: h, Interpreter: interpreter, Limit: limit, Starting: func(pkg string) {
			progress(fmt.Sprintf("Running %s on each GPU, for at most %s...", pkg, limit))
		}}.Run(ctx, e.Packages)
	}
	for i := range outcomes {
		outcomes[i].Origin = env.Origin{Source: "--smoke", Basis: env.Probed}
	}
	return outcomes
}

// survivingSmoke returns the smoke test of an input whose stack the merge left as it was. Of another, it proves nothing.
func survivingSmoke(merged env.Environment, inputs []Input) []env.Smoke {
	stack := func(e env.Environment) []any {
		return []any{e.GPUs, e.Driver, e.Python, e.Packages, e.Toolkit, e.CuDNN, e.Platform}
	}
	for _, in := range inputs {
		if len(in.Environment.Smoke) > 0 && reflect.DeepEqual(stack(in.Environment), stack(merged)) {
			return in.Environment.Smoke
		}
	}
	return nil
}
