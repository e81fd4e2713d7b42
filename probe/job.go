package probe

import (
	"context"

	"envcheck/probe/env"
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

	python string
	host   *host.Host
}

// FindJob follows a command through env, shebangs and wrappers, and runs nothing. It fails where the command cannot
// start, with an error that matches fs.ErrNotExist if a program is missing.
func FindJob(args []string) (*Job, error) {
	found, err := launch.Find(host.Local(), args)
	if err != nil {
		return nil, err
	}
	return &Job{found.Program, found.Launcher, found.Elsewhere, found.Python, found.Host}, nil
}

// localHost returns this machine as the job, if there is one, will see it.
func (o MachineOptions) localHost() *host.Host {
	if o.Job != nil && o.Job.host != nil {
		return o.Job.host
	}
	return host.Local()
}

// probePython examines the Python that was named, else the job's, else the active one.
func (o MachineOptions) probePython(ctx context.Context, h *host.Host) (python.Result, error) {
	if o.Python != "" || o.Job == nil {
		return python.Probe(ctx, h, o.Python)
	}
	result, err := python.Probe(ctx, h, o.Job.python)
	if err != nil { // a wrapper that cannot be read may still run the job
		result.Problems = []env.Problem{{Subject: "python", Cause: err.Error()}}
	}
	return result, nil
}
