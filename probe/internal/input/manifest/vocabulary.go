package manifest

import (
	"path"
	"regexp"
	"slices"
	"sync"

	"envcheck/internal/dataset"
)

type vocabulary struct {
	Frameworks  []string
	GPUMark     *regexp.Regexp `toml:"gpu_mark"`
	OtherMark   *regexp.Regexp `toml:"other_mark"`
	ExportSigns []string       `toml:"export_signs"`
	Channels    map[string][]string
	Selects     map[string]string
}

var known = sync.OnceValue(func() vocabulary {
	var v vocabulary
	dataset.Decode("probe/project.toml", &v)
	return v
})

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

func isFramework(name string) bool {
	return matchesAny(known().Frameworks, name)
}
