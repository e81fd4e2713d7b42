package manifest

import (
	"regexp"
	"sync"

	"envcheck/internal/dataset"
	"envcheck/probe/internal/text"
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

func isFramework(name string) bool {
	return text.MatchesAny(name, known().Frameworks...)
}
