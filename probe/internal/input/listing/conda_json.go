package listing

import (
	"cmp"
	"encoding/json"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
)

type condaEntry struct {
	Name, Version, Build, Channel, Platform, Subdir string

	BuildString string `json:"build_string"`
	BaseURL     string `json:"base_url"`
}

// CondaJSON reads a list of packages, which newer micromamba wraps in an object.
func CondaJSON(d document.Document) (env.Environment, error) {
	start := d.JSONStart()
	if start < 0 || !strings.Contains(d.Text, `"build_string"`) && !strings.Contains(d.Text, `"channel"`) {
		return env.Environment{}, document.ErrOtherFormat
	}
	var whole json.RawMessage
	if err := d.DecodeJSON(start, &whole); err != nil {
		return env.Environment{}, err
	}
	if whole[0] == '{' {
		var wrapper struct{ Packages json.RawMessage }
		if json.Unmarshal(whole, &wrapper) != nil || len(wrapper.Packages) == 0 || wrapper.Packages[0] != '[' {
			return env.Environment{}, document.ErrOtherFormat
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
