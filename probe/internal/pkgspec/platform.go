package pkgspec

import (
	"strings"

	"envcheck/probe/env"
)

// Platform reads OS/ARCH, a conda subdir such as linux-64, or an OS alone.
func Platform(s string) (env.Platform, bool) {
	system, processor, hasArch := strings.Cut(strings.ToLower(s), "/")
	if !hasArch {
		system, processor, hasArch = strings.Cut(system, "-")
	}
	p := env.Platform{OS: goOS(system), Arch: goArch(processor)}
	if p.OS == "" || hasArch && p.Arch == "" {
		return env.Platform{}, false
	}
	return p, true
}

// WheelPlatform reads a tag such as manylinux_2_28_x86_64 or win_amd64.
func WheelPlatform(tag string) env.Platform {
	tag = strings.ReplaceAll(tag, "x86_64", "amd64")
	system, _, _ := strings.Cut(tag, "_")
	if strings.Contains(system, "linux") {
		system = "linux"
	}
	if system = goOS(system); system == "" {
		return env.Platform{}
	}
	return env.Platform{OS: system, Arch: goArch(tag[strings.LastIndex(tag, "_")+1:])}
}

func goOS(name string) string {
	switch name {
	case "linux":
		return name
	case "windows", "win":
		return "windows"
	case "darwin", "osx", "macos", "macosx":
		return "darwin"
	}
	return ""
}

func goArch(name string) string {
	switch name {
	case "amd64", "x86_64", "x86-64", "x64", "64":
		return "amd64"
	case "arm64", "aarch64":
		return "arm64"
	case "ppc64le":
		return name
	}
	return ""
}

// PrefixPlatform returns the operating system that the path of a conda environment shows, or the zero value.
func PrefixPlatform(path string) env.Platform {
	switch path = strings.Trim(path, `": `); {
	case len(path) > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/'):
		return env.Platform{OS: "windows"}
	case strings.HasPrefix(path, "/Users/"), strings.HasPrefix(path, "/opt/homebrew/"):
		return env.Platform{OS: "darwin"}
	}
	return env.Platform{}
}
