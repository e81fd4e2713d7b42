// Package probe gathers the facts about a GPU environment, from this machine or from files. It judges nothing.
//
// A program that calls [Machine] should call [ServeChild] first in main.
package probe

import (
	"context"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"envcheck/probe/env"
	"envcheck/probe/internal/facts"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/nvidia/driver"
	"envcheck/probe/internal/machine/nvidia/nvml"
	"envcheck/probe/internal/machine/nvidia/toolkit"
	"envcheck/probe/internal/machine/python"
	"envcheck/probe/internal/pkgname"
)

const defaultTimeout = 5 * time.Second

// MachineOptions says what Machine looks at. The zero value looks at everything.
type MachineOptions struct {
	// Python is an interpreter, venv or conda prefix to check in place of the active one.
	Python string
	// Job, if set, supplies the variables, and the Python unless one is named.
	Job *Job
	// Command is a line of shell that stands for Job where that is nil. It is read, and never run.
	Command string
	// Require names packages whose import is followed, where they are installed.
	Require []string
	// Timeout is the most to wait for the driver (5 seconds unless given) and for a smoke test (5 minutes).
	Timeout time.Duration
	// SkipDriver leaves out the GPUs, the driver, Machine and the variables that say which GPUs a job gets.
	SkipDriver bool
	// SkipPackages leaves out Python and its packages.
	SkipPackages bool
	// Smoke also makes the job's imports from installed packages, and runs a little real work on each GPU, in a child Python.
	Smoke bool
	// Progress, if set, is given a line to show during slow work, and "" when that is over.
	Progress func(line string)
}

// ServeChild lets Machine ask NVML in a second copy of the program, where a broken driver can neither hang nor kill
// the caller. In that copy it does the work and exits; otherwise it returns at once. Call it first in main.
// Without it, Machine asks nvidia-smi, which is slower.
func ServeChild() { nvml.Serve() }

// Machine gathers the facts about this machine. Without o.Smoke, it imports no framework and creates no CUDA context.
//
// What is wrong with the machine is a fact, not an error: it fails only for a bad o.Python, or when ctx ends.
func Machine(ctx context.Context, o MachineOptions) (env.Environment, error) {
	e, err := gather(ctx, host.Local(), o)
	if err != nil {
		return env.Environment{}, err
	}
	e.Host = nodeName()
	return e, nil
}

// nodeName returns the name by which the scheduler, or else the system, knows this machine.
func nodeName() string {
	if name := os.Getenv("SLURMD_NODENAME"); name != "" {
		return name
	}
	// Outside a pod NODE_NAME means other things, as under Jenkins.
	if name := os.Getenv("NODE_NAME"); name != "" && os.Getenv("KUBERNETES_SERVICE_HOST") != "" {
		return name
	}
	name, _ := os.Hostname() // a machine without a name is still worth checking
	return name
}

func gather(ctx context.Context, h *host.Host, o MachineOptions) (env.Environment, error) {
	h, err := o.readJob(h)
	if err != nil {
		return env.Environment{}, err
	}
	driverTimeout := o.Timeout
	if driverTimeout <= 0 {
		driverTimeout = defaultTimeout
	}
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)

	var (
		sources  sync.WaitGroup
		hardware driver.Result
		software python.Result
		compiled inspection
		followed following
	)
	if !o.SkipDriver {
		sources.Go(func() { hardware = driver.Probe(ctx, h, driverTimeout) })
	}
	if !o.SkipPackages {
		sources.Go(func() {
			shared, release := h.Sharing()
			var err error
			if software, err = o.probePython(ctx, shared); err != nil {
				abandon(err)
			}
			var reading sync.WaitGroup
			reading.Go(func() { followed = o.follow(ctx, shared, software) })
			compiled = inspect(ctx, shared, software)
			reading.Wait()
			if err := release(); err != nil {
				compiled = inspection{problems: []env.Problem{{Cause: "the compiled files were not checked: " + err.Error()}}}
				followed.discard(err)
			}
		})
	}
	system := toolkit.Probe(ctx, h)
	sources.Wait()
	if err := context.Cause(ctx); err != nil {
		return env.Environment{}, err
	}

	if software.Python != nil {
		software.Python.Inactive = o.Python != "" || o.Job != nil && o.Job.found.Python != "" && o.Job.found.Python != h.LookPath("python")
	}
	e := env.Environment{
		Platform: &env.Platform{
			OS: runtime.GOOS, Arch: runtime.GOARCH, Libc: system.Libc, WSL: driver.IsWSL(h),
			Origin: env.Origin{Source: "this machine", Basis: env.Probed},
		},
		GPUs: append([]env.GPU{}, hardware.GPUs...), Driver: hardware.Driver,
		Toolkit: system.Toolkit, CuDNN: system.CuDNN, GCC: system.GCC,
		Python: software.Python, Packages: append([]env.Package{}, software.Packages...),
		Libraries: compiled.libraries, Imports: compiled.imports,
		Job: followed.job, Followed: followed.packages, ImportFaults: followed.faults, Unmet: followed.unmet,
		Problems: slices.Concat(hardware.Problems, software.Problems, compiled.problems),
	}
	facts.Enforce(&e)
	variables := pkgname.Variables()
	if !o.SkipDriver {
		e.Machine, variables = &hardware.Machine, slices.Concat(variables, visibilityVariables)
	}
	if !o.SkipPackages {
		e.Container = driver.Container(h, hardware)
	}
	o.recordVariables(&e, h, variables, followed.variables)
	if o.Smoke {
		e.Smoke = smokeTest(ctx, h, e, software, followed.statements, o)
		return e, context.Cause(ctx)
	}
	return e, nil
}
