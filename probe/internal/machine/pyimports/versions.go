package pyimports

import (
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/internal/pkgspec"
)

// These model the ways to learn and compare versions that packages build their guards from: importlib.metadata,
// packaging and the copies of it that they carry, pkg_resources, and distutils.

// release is a parsed version. A loose one follows no standard.
type release struct {
	text  string
	loose bool
}

// specifier is a PEP 440 range.
type specifier string

func (r *reader) parseRelease(a arguments) value {
	text, ok := a.text(0)
	if !ok || len(text) > maxMatched || !version.IsPEP440(text) {
		return r.slip()
	}
	return release{text: text}
}

func (r *reader) parseLoose(a arguments) value {
	if text, ok := a.text(0); ok && len(text) <= maxMatched && version.Numeric(text) != "" {
		return release{text, true}
	}
	return r.slip()
}

// asRelease also takes a str that compares as a version, as torch.__version__ does, and what that compares with.
func asRelease(v value) (parsed release, compares, ok bool) {
	switch v := v.(type) {
	case release:
		return v, true, true
	case *instance:
		text, ok := v.wraps.(string)
		return release{text: text}, true, ok && strings.HasSuffix(v.class.name, "Version") && version.IsPEP440(text)
	case string:
		return release{text: v}, false, len(v) <= maxMatched && version.IsPEP440(v)
	}
	return release{}, false, false
}

func (r *reader) orderReleases(a, b value) (int, bool) {
	left, leftCompares, leftOK := asRelease(a)
	right, rightCompares, rightOK := asRelease(b)
	_, isParsed := a.(release)
	if !leftOK || !rightOK || !leftCompares && !rightCompares || isParsed && !rightCompares && !left.loose {
		return 0, false
	}
	r.consult("")
	r.interest++
	r.spend(20)
	if !left.loose && !right.loose {
		return version.ComparePEP440(left.text, right.text), true
	}
	order := version.Compare(left.text, right.text)
	if order == 0 && version.IsNumber(left.text) && version.IsNumber(right.text) {
		return slices.Compare(version.Fields(left.text), version.Fields(right.text)), true
	}
	return order, order != 0
}

func (r *reader) releaseAttribute(v release, name string) value {
	fields := version.Fields(v.text)
	if v.loose || len(fields) == 0 || strings.Contains(v.text, "!") {
		return nil
	}
	public, _, _ := strings.Cut(v.text, "+")
	switch at := slices.Index([]string{"major", "minor", "micro"}, name); {
	case at >= 0:
		return append(fields, 0, 0)[at]
	case name == "release":
		numbers := r.tuple()
		for _, field := range fields {
			numbers.add(field)
		}
		return numbers
	case name == "base_version":
		return version.Numeric(v.text)
	case name == "public":
		return public
	case (name == "is_prerelease" || name == "is_devrelease" || name == "is_postrelease") && version.IsNumber(public):
		return false
	}
	return nil
}

// allows is SpecifierSet.contains.
func (r *reader) allows(s specifier, v, prereleases value) truth {
	parsed, _, ok := asRelease(v)
	if !ok || prereleases != true && version.IsPreRelease(parsed.text) || strings.Contains(string(s), "+") {
		return maybe
	}
	r.consult("")
	r.spend(40)
	public, _, _ := strings.Cut(parsed.text, "+")
	for clause := range strings.SplitSeq(string(s), ",") { // <2 leaves out what leads to 2
		if limit, ok := strings.CutPrefix(clause, "<"); ok && version.IsNumber(limit) && version.ComparePEP440(version.Numeric(public), limit) == 0 {
			return no
		}
	}
	return sure(s == "" || version.Satisfies(public, string(s)))
}

func rangeOf(needed pkgspec.Requirement) specifier {
	if needed.Version == "" {
		return specifier(needed.Range)
	}
	return specifier(strings.TrimSuffix("=="+needed.Version+"+"+needed.Local, "+"))
}

func (r *reader) specifierSet(s specifier) value {
	if s == "" {
		return nil // it is false, which a record cannot be, and allows all
	}
	return &record{model: s, fields: map[string]value{"contains": &native{"contains", func(r *reader, a arguments) value {
		return r.allows(s, a.get(0), a.at(1, "prereleases", nil)).value()
	}}}}
}

func (r *reader) parseSpecifier(a arguments) value {
	text, ok := a.text(0)
	if needed, err := pkgspec.Parse("x" + text); ok && err == nil && strings.IndexAny(text, "<>=!~") == 0 {
		return r.specifierSet(rangeOf(needed))
	}
	return r.slip()
}

func (r *reader) parseRequirement(a arguments) value {
	text, ok := a.text(0)
	needed, err := pkgspec.Parse(text)
	if !ok || err != nil || needed.URL != "" {
		return r.slip()
	}
	name, _ := pkgspec.CutName(strings.TrimSpace(text))
	fields := map[string]value{"name": name, "specifier": r.specifierSet(rangeOf(needed)), "extras": r.texts(needed.Extras)}
	if rangeOf(needed) == "" {
		fields["specifier"] = &instance{class: &class{name: "SpecifierSet", scope: scope{vars: map[string]binding{
			"contains": {value: &native{"contains", func(r *reader, a arguments) value { return r.allows("", a.get(0), a.at(1, "prereleases", nil)).value() }}},
			"__bool__": {value: &native{"__bool__", func(*reader, arguments) value { return false }}},
		}}}}
	}
	if needed.Marker == "" {
		fields["marker"] = none{}
	}
	return &record{fields: fields}
}
