package env

import "slices"

// Origin says where a fact came from and how far it can be trusted.
type Origin struct {
	// Source is for people: "env.txt:41", "NVML", "--gpu", a path.
	Source string `json:"source,omitempty"`
	Basis  Basis  `json:"basis,omitempty"`
}

// Basis is the kind of evidence behind a fact.
type Basis string

// The kinds of evidence, weakest first.
const (
	Declared  Basis = "declared"  // asked for by a project file or a command, not yet installed
	Installed Basis = "installed" // listed by a package manager, or found in its records
	Observed  Basis = "observed"  // printed by the tool or the framework itself
	Probed    Basis = "probed"    // measured on the machine as the check ran
	Flag      Basis = "flag"      // given on the command line
)

var weakestFirst = []Basis{Declared, Installed, Observed, Probed, Flag}

// Beats reports whether b is stronger evidence than other.
func (b Basis) Beats(other Basis) bool {
	return slices.Index(weakestFirst, b) > slices.Index(weakestFirst, other)
}
