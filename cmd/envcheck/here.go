package main

import (
	"cmp"
	"context"
	"errors"

	"envcheck/probe"
	"envcheck/probe/env"
)

// fillFromMachine adds to said what it leaves open. A merge would not do: there, what is probed beats what is listed.
func fillFromMachine(ctx context.Context, said env.Environment, options probe.Options) (env.Environment, error) {
	if options.Smoke && (len(said.Packages) > 0 || len(said.GPUs) > 0 || said.Driver != nil || said.Python != nil) {
		return said, errSmokeElsewhere
	}
	options.SkipPackages = len(said.Packages) > 0
	options.SkipDriver = options.SkipDriver || len(said.GPUs) > 0 && said.Driver != nil
	if options.SkipPackages && options.Python != "" {
		return said, errors.New("--python would not be checked, since the files name the packages; leave out one or the other")
	}
	machine, err := probe.Machine(ctx, options)
	if err != nil {
		return said, err
	}
	said.Platform = cmp.Or(said.Platform, machine.Platform)
	said.Driver = cmp.Or(said.Driver, machine.Driver)
	if len(said.GPUs) == 0 && !options.SkipDriver {
		said.Host, said.Machine, said.GPUs, said.Variables = machine.Host, machine.Machine, machine.GPUs, machine.Variables
	}
	// The system's toolkit goes with this machine's packages only: the files' may come with another.
	if !options.SkipPackages {
		said.Packages = machine.Packages
		said.Libraries, said.Imports = append(said.Libraries, machine.Libraries...), machine.Imports
		said.Smoke = machine.Smoke
		said.Container = cmp.Or(said.Container, machine.Container)
		said.Python = cmp.Or(said.Python, machine.Python)
		said.Toolkit = cmp.Or(said.Toolkit, machine.Toolkit)
		said.CuDNN = cmp.Or(said.CuDNN, machine.CuDNN)
		said.GCC = cmp.Or(said.GCC, machine.GCC)
		said.Problems = append(said.Problems, machine.Problems...)
	}
	return said, nil
}
