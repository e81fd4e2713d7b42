package rules

import (
	"slices"

	"envcheck/probe/env"
)

// blinded lists the rules that would take a part of the machine for absent, or guess at it, where it was not read.
var blinded = map[env.Part][]string{
	env.PartDriver:   {"driver-state", "gpu-visible", "gpu-memory", "gpu-count"},
	env.PartToolkit:  {"framework-cuda", "cudnn-version", "toolkit-build", "host-compiler", "jit-toolchain"},
	env.PartBinaries: {"gpu-kernels", "library-load", "numpy-abi", "framework-cuda", "cudnn-version"},
	env.PartPackages: {
		"gpu-cuda", "gpu-kernels", "driver-cuda", "cpu-build", "cudnn-version", "toolkit-build", "host-compiler", "jit-toolchain", "missing-package",
	},
}

// isBlind reports whether the rule must not run, and notes why.
func (p *Pass) isBlind() bool {
	for _, u := range p.Env.Unread {
		if u.Part == env.PartAll || slices.Contains(blinded[u.Part], p.Rule.ID) {
			p.skip("%s", u.Cause)
		}
	}
	return len(p.Skipped) > 0
}
