package pkgspec

import (
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/secrets"
)

// Conda makes a package from the columns of a conda listing. It reports false where they cannot be one.
func Conda(name, release, build, channel string) (Requirement, bool) {
	name, release, build = strings.TrimSpace(name), strings.TrimSpace(release), strings.TrimSpace(build)
	// The anaconda metapackage has the version "custom".
	if !IsName(name) || !version.IsListed(release) && release != "custom" {
		return Requirement{}, false
	}
	r := Requirement{Package: Pinned(name, release)}
	switch {
	case channel == "<develop>", build == "<develop>", build == "dev_0":
		r.Installer, r.FromSource = env.Pip, true
	case build == "pypi_0", build == "<pip>", channel == "pypi":
		r.Installer = env.Pip
	case isBuild(build) && name == strings.ToLower(name):
		r.Installer, r.Build = env.Conda, build
		r.Channel, r.Platform = Channel(channel)
	default:
		return Requirement{}, false
	}
	return r, true
}

func isBuild(s string) bool {
	return IsName(strings.ReplaceAll(s, "+", ""))
}

// CondaPin reads [channel::]name=version=build.
func CondaPin(s string) (Requirement, bool) {
	channel, pin, ok := strings.Cut(s, "::")
	if !ok {
		channel, pin = "", s
	}
	name, rest, _ := strings.Cut(pin, "=")
	version, build, ok := strings.Cut(strings.TrimPrefix(rest, "="), "=")
	if !ok {
		return Requirement{}, false
	}
	return Conda(name, version, build, channel)
}

// CondaURL reads channel/subdir/name-version-build.conda. A name may have hyphens, so it splits from the right.
func CondaURL(address string) (Requirement, bool) {
	address, _, _ = strings.Cut(secrets.PublicURL(address), "#")
	folder := address[:strings.LastIndexAny(address, `/\`)+1]
	file := fileName(address)
	stem := strings.TrimSuffix(strings.TrimSuffix(file, ".conda"), ".tar.bz2")
	if stem == file || len(address) > maxLength {
		return Requirement{}, false
	}
	parts := strings.Split(stem, "-")
	n := len(parts)
	if n < 3 {
		return Requirement{}, false
	}
	return Conda(strings.Join(parts[:n-2], "-"), parts[n-2], parts[n-1], folder)
}

// Channel reduces a conda channel, as a name or as any mirror's URL, to its name and its subdir's platform.
func Channel(channel string) (string, env.Platform) {
	if channel == "<unknown>" || len(channel) > maxLength {
		return "", env.Platform{}
	}
	if !strings.ContainsAny(channel, `/\`) {
		return channel, env.Platform{}
	}
	_, path, isURL := strings.Cut(secrets.PublicURL(channel), "://")
	if isURL {
		_, channel, _ = strings.Cut(path, "/")
	}
	parts := strings.FieldsFunc(channel, func(r rune) bool { return r == '/' || r == '\\' })
	var platform env.Platform
	if last := len(parts) - 1; last >= 0 {
		if platform, _ = Platform(parts[last]); platform.Arch != "" || parts[last] == "noarch" {
			parts = parts[:last]
		} else {
			platform = env.Platform{}
		}
	}
	start := max(len(parts)-1, 0)
	if label := slices.Index(parts, "label"); label > 0 {
		start = label - 1
	} else if start > 0 && parts[start-1] == "pkgs" {
		start--
	}
	return strings.Join(parts[start:], "/"), platform
}
