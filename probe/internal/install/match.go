package install

import (
	"strings"

	"envcheck/probe/internal/spec"
)

// condaMatch reads [channel::]name[=version[=build]], where a single = takes any release of a series.
func condaMatch(s string) (spec.Requirement, error) {
	if r, ok := spec.CondaURL(s); ok {
		return r, nil
	}
	channel, match, found := strings.Cut(s, "::")
	if !found {
		channel, match = "", s
	}
	name, rest := spec.CutName(match)
	version, build, _ := strings.Cut(strings.TrimLeft(rest, "= "), "=")
	switch {
	case !strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, " "):
		build = ""
	case version == "*":
		rest = ""
	case strings.HasPrefix(rest, "==") || strings.Count(version, ".") > 1 && !strings.Contains(version, "*"):
		rest = "==" + version
	default:
		rest = "==" + strings.TrimRight(version, ".*") + ".*"
	}
	r, err := spec.Parse(name + rest)
	r.Build = build
	r.Channel, _ = spec.Channel(channel)
	return r, err
}
