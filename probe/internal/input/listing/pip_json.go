package listing

import (
	"cmp"
	"encoding/json"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
)

type pipEntry struct {
	Name, Version, Location, Installer string

	Editable string `json:"editable_project_location"`
}

// PipJSON reads the list of names and versions that pip and uv print.
func PipJSON(d document.Document) (env.Environment, error) {
	start := d.JSONStart()
	if start < 0 || d.Text[start] != '[' {
		return env.Environment{}, document.ErrOtherFormat
	}
	var whole json.RawMessage
	if err := d.DecodeJSON(start, &whole); err != nil {
		return env.Environment{}, err
	}
	if strings.Contains(d.Text, "{") && !strings.Contains(d.Text, `"version"`) {
		return env.Environment{}, document.ErrOtherFormat
	}
	l := &listing{Document: d}
	readJSONList(l, start, func(line int, e pipEntry) bool {
		r, ok := listed(e.Name, e.Version, cmp.Or(e.Editable, e.Location))
		if ok {
			l.add(line, r)
			l.inConda = l.inConda || e.Installer == string(env.Conda)
		}
		return ok
	})
	l.settleInstaller()
	return l.environment()
}
