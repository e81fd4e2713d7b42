package probe

import (
	"context"
	"fmt"

	"envcheck/probe/env"
	"envcheck/probe/internal/cmdline"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/launch"
	"envcheck/probe/internal/machine/python"
)

// Job is a command line that is about to be run. Given to [Machine], its Python and its variables are the ones checked.
type Job struct {
	// Program is the file to execute.
	Program string
	// Launcher names a program in the command, such as "conda run", that hides which Python the job will get.
	Launcher string
	// Elsewhere is set where the launcher hides the machine too.
	Elsewhere bool

	command string
	found   launch.Job
}

// FindJob follows a command through env, shebangs and wrappers, and runs nothing. It fails where the command cannot
// start, with an error that matches fs.ErrNotExist if a program is missing.
func FindJob(args []string) (*Job, error) {
	found, err := launch.Find(host.Local(), args)
	if err != nil {
		return nil, err
	}
	return &Job{found.Program, found.Launcher, found.Elsewhere, cmdline.Join(args), found}, nil
}

// readJob sets o.Job from o.Command, and returns h as the job, if there is one, will see it.
func (o *MachineOptions) readJob(h *host.Host) (*host.Host, error) {
	if o.Job == nil && o.Command != "" {
		var first []string
		if o.Python != "" {
			first = python.ProgramFolders(h, o.Python)
		}
		found, err := launch.Read(h, o.Command, first)
		if err != nil {
			return nil, fmt.Errorf("--job: %w", err)
		}
		o.Job = &Job{command: o.Command, found: found}
	}
	if o.Job != nil && o.Job.found.Host != nil {
		return o.Job.found.Host, nil
	}
	return h, nil
}

// probePython examines the Python that was named, else the job's, else the active one.
func (o MachineOptions) probePython(ctx context.Context, h *host.Host) (python.Result, error) {
	if o.Python != "" || o.Job == nil {
		return python.Probe(ctx, h, o.Python)
	}
	result, err := python.Probe(ctx, h, o.Job.found.Python)
	if err != nil { // a wrapper that cannot be read may still run the job
		result.Problems = []env.Problem{{Subject: "python", Cause: err.Error()}}
	}
	return result, nil
}
