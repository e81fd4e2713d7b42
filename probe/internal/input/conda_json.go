package input

import (
	"cmp"
	"encoding/json"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/pkgspec"
)

type condaEntry struct {
	Name, Version, Build, Channel, Platform, Subdir string

	BuildString string `json:"build_string"`
	BaseURL     string `json:"base_url"`
}

// readCondaJSON reads a list of packages, which newer micromamba wraps in an object.
func readCondaJSON(d Document) (env.Environment, error) {
	start := jsonStart(d)
	if start < 0 || !strings.Contains(d.Text, `"build_string"`) && !strings.Contains(d.Text, `"channel"`) {
		return env.Environment{}, errOtherFormat
	}
	var whole json.RawMessage
	if err := decodeJSON(d, start, &whole); err != nil {
		return env.Environment{}, err
	}
	if whole[0] == '{' {
		var wrapper struct{ Packages json.RawMessage }
		if json.Unmarshal(whole, &wrapper) != nil || len(wrapper.Packages) == 0 || wrapper.Packages[0] != '[' {
			return env.Environment{}, errOtherFormat
		}
		start += strings.Index(d.Text[start:], string(wrapper.Packages))
	}
	l := &listing{Document: d}
	readJSONList(l, start, func(line int, e condaEntry) bool {
		r, ok := pkgspec.Conda(e.Name, e.Version, cmp.Or(e.BuildString, e.Build), cmp.Or(e.Channel, e.BaseURL))
		if !ok {
			return false
		}
		if platform, known := pkgspec.Platform(cmp.Or(e.Subdir, e.Platform)); known {
			r.Platform = platform
		}
		l.add(line, r)
		return true
	})
	return l.environment()
}
