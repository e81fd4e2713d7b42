package loader

import (
	"slices"

	"envcheck/internal/dataset"
	"envcheck/internal/version"
)

// knowledge is data/probe/loader.toml, which explains each key.
type knowledge struct {
	Libc    string
	Wheels  []string
	Unseen  struct{ Wheels, Prefixes, Variables, Folders, Openers []string }
	NumPy   numpyTexts
	Driver  struct{ Libraries, Symbols []string }
	Runtime struct{ Library, Header, Define string }
	NCCL    struct {
		Library, Header string
		Defines         []string
	}
	CuDNN   []suite
	Package []recipe
}

// recipe is how one package loads its compiled parts.
type recipe struct {
	Names              []string
	Host, Marker       string
	Libraries, Symbols []string
	NewABI             string `toml:"new_abi"`
	OldABI             string `toml:"old_abi"`
	Load               []step
	Preload            []preload
}

// releases is the range of a package's versions to which a row applies.
type releases struct{ From, Before string }

type step struct {
	releases
	mode
	File, Feature, If, Unless string
	Required, Preloads        bool
}

type preload struct {
	releases
	OnFailure bool `toml:"on_failure"`
	Folders   []string
	Files     []string
}

// suite is a library that opens its parts as it runs.
type suite struct {
	Library, Constant, Entry string
	FullNames                bool `toml:"full_names"`
	Parts                    []string
}

var known = dataset.Lazy[knowledge]("probe/loader.toml")

func (r releases) hold(release string) bool {
	v := version.WholeFields(release)
	return slices.Compare(v, version.WholeFields(r.From)) >= 0 && (r.Before == "" || slices.Compare(v, version.WholeFields(r.Before)) < 0)
}
