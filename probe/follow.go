package probe

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/loader"
	"envcheck/probe/internal/machine/pyimports"
	"envcheck/probe/internal/machine/python"
)

// following is what the source of a job and of its packages says.
type following struct {
	job      *env.Job
	packages []string
	faults   []env.ImportFault
	// statements holds the job's imports from installed packages, as Python.
	statements []string
}

// follow reads the imports of the job, if there is one.
func (o MachineOptions) follow(ctx context.Context, h *host.Host, software python.Result) (f following) {
	if o.Job == nil {
		return f
	}
	found := o.Job.found
	f.job = &env.Job{}
	switch {
	case found.Missing != nil:
		f.faults = append(f.faults, *found.Missing)
	case found.Runs == nil:
	case software.Python == nil:
		f.job.Gaps = []string{"there is no Python to follow the imports in"}
	default:
		result := followProgram(ctx, interpreter(h, software), *found.Runs)
		f.job, f.faults, f.statements = &result.Job, result.Faults, result.Statements
	}
	f.job.Command, f.job.Gaps = o.Job.command, slices.Concat(found.Gaps, f.job.Gaps)
	return f
}

// followProgram reads a program's source, and loads its compiled modules into a model of one process.
func followProgram(ctx context.Context, py pyimports.Interpreter, program pyimports.Program) pyimports.Result {
	extensions := loader.NewExtensions(ctx, py.Host, py.Result)
	defer extensions.Close()
	py.Extensions = extensions
	return pyimports.Follow(ctx, py, program)
}

func interpreter(h *host.Host, software python.Result) pyimports.Interpreter {
	system := runtime.GOOS
	if !h.Runs { // an image
		system = "linux"
	}
	markers := python.Markers(software.Python.Version, system, cmp.Or(h.Arch, runtime.GOARCH))
	return pyimports.Interpreter{Host: h, Result: software, Catalog: python.NewCatalog(h, software.SearchPath, markers), Markers: markers}
}

// discard drops what was found, since a file that could not be opened may have been taken for absent.
func (f *following) discard(cause error) {
	if f.packages, f.faults = nil, nil; f.job != nil {
		f.job = &env.Job{Command: f.job.Command, Gaps: []string{"the imports were not followed: " + cause.Error()}}
	}
}
