// Package jax looks in JAX's installed files for what its metadata does not say.
package jax

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"envcheck/internal/dataset"
	"envcheck/internal/xlaflags"
	"envcheck/probe/env"
	"envcheck/probe/internal/binfmt/elfile"
	"envcheck/probe/internal/host"
)

var known = dataset.Lazy[struct {
	Libraries []string
	SureFlag  string `toml:"sure_flag"`
	Holds     map[string]string
}]("probe/jax.toml")

// Inspect returns the packages with Lacks, UnknownFlags and NoFlagsFile filled in. It changes nothing in e.
func Inspect(h *host.Host, e env.Environment) []env.Package {
	packages := slices.Clone(e.Packages)
	for i := range packages {
		switch p := &packages[i]; {
		case p.Path == "" || p.Shadowed || p.FromSource:
		case p.Name == "jaxlib" && mayRun(e.Job):
			inspectFlags(h, p, e.Variables[xlaflags.Variable])
		case strings.HasPrefix(p.Name, "jax-cuda"):
			p.Lacks = lacks(h, *p)
		}
	}
	return packages
}

func mayRun(job *env.Job) bool {
	return job == nil || job.Modules == 0 || len(job.Gaps) > 0 || slices.Contains(slices.Concat(job.Uses, job.Reaches), "jax")
}

func isGone(h *host.Host, path string) bool {
	_, err := h.FS.Stat(h.Abs(path))
	return errors.Is(err, fs.ErrNotExist)
}

func lacks(h *host.Host, p env.Package) string {
	for pattern, file := range known().Holds {
		before, after, _ := strings.Cut(pattern, "*")
		if cuda, is := strings.CutSuffix(strings.TrimPrefix(p.Name, before), after); is {
			if file = strings.ReplaceAll(file, "*", cuda); isGone(h, filepath.Join(p.Path, file)) {
				return file
			}
		}
	}
	return ""
}

func inspectFlags(h *host.Host, jaxlib *env.Package, value string) {
	if xlaflags.NamesFile(value) {
		jaxlib.NoFlagsFile = isGone(h, value)
		return
	}
	flags, _ := xlaflags.Split(value)
	if len(flags) == 0 {
		return
	}
	const maxFlags, maxName = 64, 200
	names := []string{known().SureFlag}
	for _, flag := range flags[:min(len(flags), maxFlags)] {
		if name, ok := strings.CutPrefix(flag.Name, "--"); ok && name != "" && len(name) < maxName {
			names = append(names, name)
		}
	}
	for _, library := range known().Libraries {
		if absent := absentFrom(h, filepath.Join(jaxlib.Path, library), names); !slices.Contains(absent, known().SureFlag) {
			for _, name := range absent {
				jaxlib.UnknownFlags = append(jaxlib.UnknownFlags, "--"+name)
			}
			return
		}
	}
}

// absentFrom returns the names that end no C string among a library's constants, or all if it cannot be read.
// A flag that was removed is still named there, among the reserved names of a protobuf message, but with no NUL after it.
func absentFrom(h *host.Host, path string, names []string) []string {
	file, err := h.FS.Open(path)
	if err != nil {
		return names
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return names
	}
	library, err := elfile.Open(file, info.Size())
	if err != nil {
		return names
	}
	start, size, found, err := library.Section(".rodata")
	if err != nil || !found {
		return names
	}
	const step, overlap = 1 << 20, 256
	absent, buffer := slices.Clone(names), make([]byte, step+overlap)
	for at := start; at < start+size && len(absent) > 0; at += step {
		n, err := file.ReadAt(buffer, at)
		if err != nil && (n == 0 || !errors.Is(err, io.EOF)) {
			return names
		}
		absent = slices.DeleteFunc(absent, func(name string) bool { return bytes.Contains(buffer[:n], []byte(name+"\x00")) })
	}
	return absent
}
