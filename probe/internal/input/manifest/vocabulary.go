package manifest

import (
	"regexp"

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

var known = dataset.Lazy[vocabulary]("probe/project.toml")

func isFramework(name string) bool {
	return text.MatchesAny(name, known().Frameworks...)
}
