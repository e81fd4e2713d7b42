package probe

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
)

// Fill adds from this machine what said leaves open: the GPUs, the driver, and the packages if it names none.
// [Merge] would not do: there, what is probed beats what is listed.
func Fill(ctx context.Context, said env.Environment, o MachineOptions) (env.Environment, error) {
	o.SkipPackages = o.SkipPackages || len(said.Packages) > 0
	o.SkipDriver = o.SkipDriver || len(said.GPUs) > 0 && said.Driver != nil
	if o.SkipPackages && o.Python != "" {
		return said, errors.New("--python would not be checked, since the files name the packages; leave out one or the other")
	}
	machine, err := Machine(ctx, o)
	if err != nil {
		return said, err
	}
	said.Unread = slices.Concat(said.Unread, machine.Unread)
	said.Batch = cmp.Or(machine.Batch, said.Batch)
	said.Platform = cmp.Or(said.Platform, machine.Platform)
	said.Driver = cmp.Or(said.Driver, machine.Driver)
	if len(said.GPUs) == 0 && !o.SkipDriver {
		said.Host, said.Machine, said.GPUs, said.Variables = machine.Host, machine.Machine, machine.GPUs, machine.Variables
	}
	// The system's toolkit goes with this machine's packages only: the files' may come with another.
	if !o.SkipPackages {
		said.Packages = machine.Packages
		said.Libraries, said.Imports = slices.Concat(said.Libraries, machine.Libraries), machine.Imports
		said.Job, said.Followed, said.ImportFaults, said.Unmet = machine.Job, machine.Followed, machine.ImportFaults, machine.Unmet
		said.Smoke = machine.Smoke
		said.Container = cmp.Or(said.Container, machine.Container)
		said.Python = cmp.Or(said.Python, machine.Python)
		said.Toolkit = cmp.Or(said.Toolkit, machine.Toolkit)
		said.CuDNN = cmp.Or(said.CuDNN, machine.CuDNN)
		said.GCC = cmp.Or(said.GCC, machine.GCC)
		said.Problems = slices.Concat(said.Problems, machine.Problems)
	}
	return said, nil
}

// FillHardware is Fill for an image. It adds only what a container would be given here: the GPUs, the driver and the
// variables that hide GPUs. The timeout is as in [MachineOptions].
func FillHardware(ctx context.Context, said env.Environment, timeout time.Duration) (env.Environment, error) {
	h, o := host.Local(), MachineOptions{Timeout: timeout, SkipPackages: true}
	machine, err := gather(ctx, h, o, o.deadline())
	said.Unread = slices.DeleteFunc(machine.Unread, func(u env.Unread) bool { return u.Part != env.PartDriver })
	said.Driver = cmp.Or(said.Driver, machine.Driver)
	if len(said.GPUs) == 0 {
		variables := map[string]string{}
		maps.Copy(variables, said.Variables)
		maps.Copy(variables, setVariables(h, visibilityVariables))
		said.Machine, said.GPUs, said.Variables = machine.Machine, machine.GPUs, variables
		said.Problems = slices.Concat(said.Problems, machine.Problems)
	}
	return said, err
}
