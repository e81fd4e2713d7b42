package env

import (
	"fmt"
	"slices"
)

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
	Mentioned Basis = "mentioned" // seen in passing, in prose or a traceback's path; it never causes an error
	Declared  Basis = "declared"  // asked for by a project file or a command, not yet installed
	Typed     Basis = "typed"     // written by a person under a label, as in "CUDA: 11.2"
	Installed Basis = "installed" // listed by a package manager, or found in its records
	Observed  Basis = "observed"  // printed by the tool or the framework itself
	Probed    Basis = "probed"    // measured on the machine as the check ran
	Flag      Basis = "flag"      // given on the command line
)

var weakestFirst = []Basis{Mentioned, Declared, Typed, Installed, Observed, Probed, Flag}

// UnmarshalText refuses an unknown basis, since its weight would be a guess.
func (b *Basis) UnmarshalText(text []byte) error {
	if len(text) > 0 && !slices.Contains(weakestFirst, Basis(text)) {
		return fmt.Errorf("the basis %.40q is none of %q", text, weakestFirst)
	}
	*b = Basis(text)
	return nil
}

// Beats reports whether b is stronger evidence than other.
func (b Basis) Beats(other Basis) bool {
	return slices.Index(weakestFirst, b) > slices.Index(weakestFirst, other)
}
