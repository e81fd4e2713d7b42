package pkgspec

import (
	"cmp"
	"errors"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
)

// CondaMatch reads what conda is asked to install: [channel::]name[version[=build]], with spaces or in brackets too.
// A version of fewer than three parts after one equals sign is a Range, since conda takes it as a prefix.
func CondaMatch(s string) (Requirement, error) {
	if len(s) > maxLength {
		return Requirement{}, errors.New("it is too long")
	}
	if r, ok := CondaURL(s); ok {
		return r, nil
	}
	s, brackets, _ := strings.Cut(strings.TrimSpace(s), "[")
	channel := ""
	if before, after, ok := strings.Cut(s, "::"); ok {
		channel, s = before, after
	}
	name, rest := CutName(s)
	if !IsName(name) {
		return Requirement{}, errors.New("it does not start with a package name")
	}
	version, build := cutBuild(rest)
	version, build = cmp.Or(bracketed(brackets, "version"), version), cmp.Or(bracketed(brackets, "build"), build)
	if build == "*" {
		build = ""
	}
	if build != "" && !isBuild("x"+strings.ReplaceAll(build, "*", "")) {
		return Requirement{}, errors.New("its build string is malformed")
	}
	p, err := condaVersion(name, version, build != "")
	r := Requirement{Package: p}
	r.Installer, r.Build = env.Conda, build
	r.Channel, r.Platform = Channel(cmp.Or(bracketed(brackets, "channel"), channel))
	return r, err
}

// cutBuild splits "=1.6=py38_0" and " >= 1.6, <2 *cuda*" into a version and a build.
func cutBuild(s string) (version, build string) {
	const operators = "=<>!~,|"
	var joined strings.Builder
	last := byte('=')
	for word := range strings.FieldsSeq(s) {
		if strings.IndexByte(operators, last) < 0 && strings.IndexByte(operators, word[0]) < 0 {
			joined.WriteByte('=')
		}
		joined.WriteString(word)
		last = word[len(word)-1]
	}
	s = joined.String()
	for i := 1; i < len(s); i++ {
		if s[i] == '=' && strings.IndexByte(operators, s[i-1]) < 0 {
			return s[:i], s[i+1:]
		}
	}
	return s, ""
}

func bracketed(brackets, key string) string {
	_, value, _ := strings.Cut(strings.ReplaceAll(brackets, " ", ""), key+"=")
	ends := ",]"
	if value != "" && (value[0] == '"' || value[0] == '\'') {
		ends, value = value[:1], value[1:]
	}
	if end := strings.IndexAny(value, ends); end >= 0 {
		return value[:end]
	}
	return value
}

func condaVersion(name, release string, hasBuild bool) (env.Package, error) {
	bare := strings.TrimPrefix(strings.TrimPrefix(release, "="), "=")
	series := strings.TrimRight(bare, ".*")
	switch {
	case release == "", bare == "*":
		return Pinned(name, ""), nil
	case strings.Contains(release, "|"): // PEP 440 has no "or", so any release may be meant
		return Pinned(name, ""), nil
	case version.IsNumber(series) && (series != bare || !hasBuild && !strings.HasPrefix(release, "==") && strings.Count(bare, ".") < 2):
		return withSpecifier(name, "=="+series+".*")
	case version.IsListed(series), bare == "custom":
		return Pinned(name, series), nil
	}
	clauses := strings.Split(release, ",")
	for i, clause := range clauses {
		if number := strings.TrimRight(strings.TrimLeft(clause, "="), ".*"); version.IsNumber(number) {
			clauses[i] = "==" + number + ".*"
		} else if !strings.HasPrefix(clause, "!=") {
			clauses[i] = strings.TrimRight(clause, ".*")
		}
	}
	return withSpecifier(name, strings.Join(clauses, ","))
}
