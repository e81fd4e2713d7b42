package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/pkgspec"
)

// target is one machine and one choice of extras, for which a file is resolved.
type target struct {
	platform env.Platform
	python   string
	// active holds the extras and groups that are asked for.
	active []string
	// implied holds what a lock file turns on besides: its default groups, and its own names for the active ones.
	implied map[string]bool
	// verdicts spares a lock file's few markers from being evaluated thousands of times.
	verdicts map[string]verdict
	// usedPlatform and usedPython are set once a marker has asked for them.
	usedPlatform, usedPython bool
}

type verdict struct {
	holds bool
	err   error
}

func newTarget(platform env.Platform, python string, active []string) *target {
	platform.OS = cmp.Or(platform.OS, "linux")
	if platform.OS == "darwin" {
		platform.Arch = cmp.Or(platform.Arch, "arm64")
	}
	platform.Arch = cmp.Or(platform.Arch, "amd64")
	return &target{platform: platform, python: python, active: active, implied: map[string]bool{}, verdicts: map[string]verdict{}}
}

func platformName(p env.Platform) string {
	return strings.TrimSuffix(p.OS+"/"+p.Arch, "/")
}

// MarkerHolds evaluates a PEP 508 marker for the target. A comparison with a fact that is not known holds.
func MarkerHolds(marker string, platform env.Platform, python string) (bool, error) {
	return newTarget(platform, python, nil).holds(marker)
}

func (t *target) holds(marker string) (bool, error) {
	if marker == "" {
		return true, nil
	}
	v, seen := t.verdicts[marker]
	if !seen {
		v.holds, v.err = pkgspec.EvaluateMarker(marker, t.variable, func(extra string) bool { return slices.Contains(t.active, extra) || t.implied[extra] })
		t.verdicts[marker] = v
	}
	return v.holds, v.err
}

// allOf joins markers with "and".
func allOf(markers ...string) string {
	markers = slices.DeleteFunc(slices.Clone(markers), func(marker string) bool { return marker == "" })
	if len(markers) < 2 {
		return strings.Join(markers, "")
	}
	return "(" + strings.Join(markers, ") and (") + ")"
}

// variable returns the value of a marker's variable, or false for one that the target leaves open.
func (t *target) variable(name string) (string, bool) {
	switch name {
	case "python_version":
		t.usedPython = true
		return version.First(t.python, 2), t.python != ""
	case "python_full_version", "implementation_version":
		t.usedPython = true
		if strings.Count(t.python, ".") == 1 {
			return t.python + ".99", true // the series' last patch
		}
		return t.python, t.python != ""
	case "implementation_name":
		return "cpython", true
	case "platform_python_implementation", "python_implementation":
		return "CPython", true
	}
	value, ok := t.platformVariable(name)
	t.usedPlatform = t.usedPlatform || ok
	return value, ok
}

func (t *target) platformVariable(name string) (string, bool) {
	system := slices.Index([]string{"windows", "darwin"}, t.platform.OS) + 1
	switch name {
	case "os_name":
		return [...]string{"posix", "nt", "posix"}[system], true
	case "sys_platform":
		return [...]string{"linux", "win32", "darwin"}[system], true
	case "platform_system":
		return [...]string{"Linux", "Windows", "Darwin"}[system], true
	case "platform_machine":
		switch t.platform.Arch {
		case "amd64":
			return [...]string{"x86_64", "AMD64", "x86_64"}[system], true
		case "arm64":
			return [...]string{"aarch64", "ARM64", "arm64"}[system], true
		}
		return t.platform.Arch, true
	}
	return "", false
}

// pythonsToTry returns the versions, newest first, that markers and the allowed range tell apart.
func pythonsToTry(markers []string, allowed string) []string {
	const most = 16
	var series [][2]int
	for _, s := range append(slices.Clip(markers), "python "+allowed) {
		if !strings.Contains(s, "python") {
			continue
		}
		for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '.' && (r < '0' || r > '9') }) {
			first, second, _ := strings.Cut(version.First(word, 2), ".")
			major, _ := strconv.Atoi(first)
			middle, err := strconv.Atoi(second)
			for _, near := range []int{middle - 1, middle, middle + 1} {
				if err == nil && near >= 0 && len(series) < most*most && !slices.Contains(series, [2]int{major, near}) {
					series = append(series, [2]int{major, near})
				}
			}
		}
	}
	slices.SortFunc(series, func(a, b [2]int) int { return slices.Compare(b[:], a[:]) })
	var pythons []string
	for _, s := range series {
		if python := strconv.Itoa(s[0]) + "." + strconv.Itoa(s[1]); version.Allowed(python+".99", allowed) {
			pythons = append(pythons, python)
		}
	}
	if len(pythons) == 0 {
		return []string{pinnedSeries(allowed)}
	}
	return pythons[:min(len(pythons), most)]
}

// pinnedSeries returns the version in a range such as ==3.10.*, or "".
func pinnedSeries(specifier string) string {
	if release := strings.TrimSuffix(strings.TrimPrefix(specifier, "=="), ".*"); version.IsNumber(release) && strings.Contains(release, ".") {
		return release
	}
	return ""
}
