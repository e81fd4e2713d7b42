package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/pkgname"
)

// rank orders sets of packages by how plainly they are meant for an NVIDIA GPU.
type rank struct {
	kind kind
	// tag is the number in a framework's CUDA tag, so that the newer of two wins.
	tag int
}

type kind int

const (
	noFramework kind = iota
	notForNVIDIA
	unmarked
	forNVIDIA
)

func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(r.kind, other.kind), cmp.Compare(r.tag, other.tag))
}

func rankOf(packages ...env.Package) rank {
	var r rank
	gpuBeside := false
	for _, p := range packages {
		if !isFramework(p.Name) {
			gpuBeside = gpuBeside || known().GPUMark.MatchString(p.Name) && pkgname.Watched(p.Name)
			continue
		}
		marks := strings.Join(slices.Concat([]string{p.Name, p.Local, p.Build}, p.Extras), " ")
		for _, index := range p.Indexes {
			_, afterScheme, _ := strings.Cut(index, "://")
			_, path, _ := strings.Cut(afterScheme, "/")
			marks += " " + path
		}
		own := rank{kind: unmarked}
		if at := known().GPUMark.FindStringIndex(marks); at != nil {
			own = rank{forNVIDIA, numberIn(marks[at[0]:])}
		} else if known().OtherMark.MatchString(marks) {
			own.kind = notForNVIDIA
		}
		// A plain jax beside a CPU jaxlib is a CPU install.
		if r.kind == noFramework || own.kind == forNVIDIA && own.compare(r) > 0 || r.kind == unmarked {
			r = own
		}
	}
	if r.kind == unmarked && gpuBeside {
		r.kind = forNVIDIA
	}
	return r
}

// numberIn returns the digits of the first word as a number: 128 for "cu128".
func numberIn(marks string) int {
	word := strings.TrimLeft(marks, " /+_-abcdefghijklmnopqrstuvwxyz")
	number, _ := strconv.Atoi(word[:len(word)-len(strings.TrimLeft(word, "0123456789"))])
	return number
}
