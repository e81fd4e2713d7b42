package loader

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"envcheck/internal/dataset"
)

// knowledge is data/probe/loader.toml, which explains each key.
type knowledge struct {
	Libc    string
	Wheels  []string
	Driver  struct{ Libraries, Symbols []string }
	Runtime struct{ Library, Header, Define string }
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

var known = sync.OnceValue(func() *knowledge {
	var k knowledge
	dataset.Decode("probe/loader.toml", &k)
	return &k
})

func (r releases) hold(version string) bool {
	v := numbers(version)
	return slices.Compare(v, numbers(r.From)) >= 0 && (r.Before == "" || slices.Compare(v, numbers(r.Before)) < 0)
}

// numbers returns the leading numbers of a version.
func numbers(version string) []int {
	var fields []int
	for field := range strings.SplitSeq(version, ".") {
		n, err := strconv.Atoi(field)
		if err != nil {
			break
		}
		fields = append(fields, n)
	}
	return fields
}

func matches(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // a bad pattern matches nothing
	return ok
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name) })
}
