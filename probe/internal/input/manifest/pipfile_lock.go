package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"envcheck/internal/jsonscan"
	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
)

type pipfileMeta struct {
	Requires struct {
		Series string `json:"python_version"`
		Full   string `json:"python_full_version"`
	}
	Sources []struct{ Name, URL string }
}

type pipfilePackage struct {
	Version, Markers, Index, File, Path, Git string
	Extras                                   []string
}

// PipfileLock reads Pipfile.lock, whose categories other than the default are choices.
func PipfileLock(doc document.Document) (env.Environment, error) {
	if !strings.HasPrefix(firstLine(doc.Text), "{") || !strings.Contains(doc.Text, `"_meta"`) || !strings.Contains(doc.Text, `"pipfile-spec"`) {
		return env.Environment{}, document.ErrOtherFormat
	}
	d := &manifest{Document: doc}
	d.Text = withoutCommand(d.Text)
	if strings.Count(doc.Text, "{") > document.MaxEntries {
		return env.Environment{}, d.TooMany()
	}
	if err := jsonscan.CheckSize(d.Text); err != nil {
		return env.Environment{}, fmt.Errorf("%s: %w", doc.Name, err)
	}
	var head struct {
		Meta pipfileMeta `json:"_meta"`
	}
	var categories map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal([]byte(d.Text), &head), json.Unmarshal([]byte(d.Text), &categories)); err != nil {
		return env.Environment{}, d.jsonError(err, 0)
	}
	delete(categories, "_meta")
	lines := indexLines(d.Text)
	indexes := map[string]string{}
	for _, index := range head.Meta.Sources {
		indexes[index.Name] = index.URL
	}
	var entries []entry
	var choices []string
	for _, category := range slices.Sorted(maps.Keys(categories)) {
		var packages map[string]pipfilePackage
		if err := json.Unmarshal(categories[category], &packages); err != nil {
			return env.Environment{}, d.jsonError(err, strings.Index(d.Text, string(categories[category])))
		}
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			e, err := packages[name].entry(d, name, indexes, lines.of(name))
			if err != nil {
				return env.Environment{}, err
			}
			if category != defaultChoice {
				choices, e.marker = append(choices, category), allOf(e.marker, extraMarker(category))
			}
			entries = append(entries, e)
		}
	}
	python := cmp.Or(head.Meta.Requires.Full, head.Meta.Requires.Series)
	pythons, err := d.requirePython(seriesRange(python), lines.of(python))
	if err != nil {
		return env.Environment{}, err
	}
	return d.finish(listForks(entries, choices, pythons))
}

// seriesRange pins a version of three parts, and takes a shorter one as a series.
func seriesRange(version string) string {
	switch {
	case version == "":
		return ""
	case strings.Count(version, ".") < 2:
		return "==" + version + ".*"
	}
	return "==" + version
}

func (p pipfilePackage) entry(d *manifest, name string, indexes map[string]string, line int) (entry, error) {
	version, location := strings.TrimLeft(p.Version, "="), cmp.Or(p.File, p.Path)
	if wheel, err := pkgspec.Parse(location); err == nil && wheel.Version != "" {
		name, version = wheel.Name, strings.TrimSuffix(wheel.Version+"+"+wheel.Local, "+")
	}
	e, err := d.lockedEntry(name, version, cmp.Or(p.File, indexes[p.Index]), p.Git != "" || isSourceArchive(location) || version == "", line)
	e.marker, e.Extras = p.Markers, p.Extras
	return e, err
}

func (d *manifest) jsonError(err error, offset int) error {
	cause := "malformed JSON: " + err.Error()
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset += int(syntax.Offset)
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, cause = offset+int(mismatch.Offset), "a value has the wrong type: "+mismatch.Value
	}
	return fmt.Errorf("%s: %s", d.Source(1+strings.Count(d.Text[:max(0, min(offset-1, len(d.Text)))], "\n")), cause)
}
