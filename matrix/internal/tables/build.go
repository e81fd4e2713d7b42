package tables

import (
	"cmp"
	"slices"

	"envcheck/internal/version"
)

// Build stands for every combination of its versions, channels, platforms and CUDA releases.
type Build struct {
	Versions                string
	Channel, Platform, CUDA Words
	Traits
	Row
}

// covers reports whether the row speaks of a release on a platform.
func (b *Build) covers(release version.Release, target Target) bool {
	return release.In(b.Versions) && target.In(b.Platform)
}

// Traits is what a build holds and what it loads.
type Traits struct {
	Cubins, PTX Words
	// CuDNN is the version that it was built against, or only its major where the minor is free.
	CuDNN string
	// Runtime says where its CUDA libraries come from, and CuDNNFrom its cuDNN where that differs.
	Runtime   string
	CuDNNFrom string `toml:"cudnn_from"`
	// Loads is the range of CUDA runtimes that it accepts, where the soname of libcudart does not tell.
	Loads string
	// FindsWheels is set where a build that loads the system's libraries looks in the nvidia-* wheels too.
	FindsWheels bool `toml:"finds_wheels"`
	// ABI is its C++ ABI: OldABI or NewABI.
	ABI string
	// PyPI marks the wheel that a bare `pip install` gets, and PyPIRuntime is its Runtime where that differs.
	PyPI        bool
	PyPIRuntime string `toml:"pypi_runtime"`
}

// Where a build's libraries come from.
const (
	Bundled    = "bundled" // its own folder
	FromWheels = "wheels"  // the nvidia-* wheels
	FromConda  = "conda"   // conda packages
	FromSystem = "system"  // wherever the loader finds them
	Unused     = "none"    // it does without
)

// The two ABIs of libstdc++.
const (
	OldABI = "pre-cxx11"
	NewABI = "cxx11"
)

// Wheel is the channel of everything that pip installs.
const Wheel = "wheel"

// Artifact is one file that can be installed.
type Artifact struct {
	Version, Channel, CUDA string
	Traits
	Row
}

// Artifacts returns the builds of one version for a platform.
func (p *Package) Artifacts(v string, target Target) []Artifact {
	var artifacts []Artifact
	release := version.Parse(v)
	for _, build := range p.Builds {
		if !build.covers(release, target) {
			continue
		}
		for _, channel := range cmp.Or(build.Channel, Wheel).List() {
			for _, cuda := range build.CUDA.List() {
				if !slices.ContainsFunc(artifacts, func(a Artifact) bool { return a.Channel == channel && a.CUDA == cuda }) {
					artifacts = append(artifacts, p.WithDefaults(Artifact{v, channel, cuda, build.Traits, build.Row}, target))
				}
			}
		}
	}
	return artifacts
}

// WithDefaults fills in the traits that an artifact leaves out.
func (p *Package) WithDefaults(a Artifact, target Target) Artifact {
	release := version.Parse(a.Version)
	for _, row := range p.Defaults {
		if !row.CUDA.Admits(a.CUDA) || !row.Channel.Admits(a.Channel) || !row.covers(release, target) {
			continue
		}
		before := a.Traits
		a.Cubins = cmp.Or(a.Cubins, row.Cubins)
		a.PTX = cmp.Or(a.PTX, row.PTX)
		a.CuDNN = cmp.Or(a.CuDNN, row.CuDNN)
		a.Runtime = cmp.Or(a.Runtime, row.Runtime)
		a.CuDNNFrom = cmp.Or(a.CuDNNFrom, row.CuDNNFrom)
		a.Loads = cmp.Or(a.Loads, row.Loads)
		a.ABI = cmp.Or(a.ABI, row.ABI)
		a.PyPIRuntime = cmp.Or(a.PyPIRuntime, row.PyPIRuntime)
		a.FindsWheels = a.FindsWheels || row.FindsWheels
		a.PyPI = a.PyPI || row.PyPI
		if a.Traits != before && row.Unverified != "" {
			a.Unverified += " " + row.Unverified
		}
	}
	return a
}
