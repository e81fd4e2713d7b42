// Package toolkit finds the system's CUDA toolkit, cuDNN, gcc and glibc. It reads files, and runs a program only
// where no file tells.
package toolkit

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"envcheck/internal/dataset"
	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/host/subprocess"
	"envcheck/probe/internal/machine/ldpath"
)

// Result is what was found. A part that is absent is nil or empty.
type Result struct {
	// Toolkit has no Version where nothing tells it, as when CUDA_HOME names a folder without CUDA.
	Toolkit    *env.Toolkit
	CuDNN, GCC *env.Component
	// Libc is glibc's version.
	Libc string
}

const (
	// headSize bounds the reading of a file. The version in cuda.h comes after some 10 KB of comments.
	headSize = 32 << 10
	// runLimit is the most that a compiler may take to print its version.
	runLimit = 2 * time.Second
)

// vocabulary is data/probe/toolkit.toml, which explains the fields.
type vocabulary struct {
	CuDNN         []string
	CondaCompiler []string `toml:"conda_compiler"`
	CondaRuntime  []string `toml:"conda_runtime"`
}

var known = dataset.Lazy[vocabulary]("probe/toolkit.toml")

type prober struct {
	*host.Host
	loader *ldpath.Search
}

// Probe examines the machine. What cannot be read counts as not known.
func Probe(ctx context.Context, h *host.Host) Result {
	p := prober{h, ldpath.New(h)}
	toolkit, nvcc := p.toolkit(ctx)
	return Result{Toolkit: toolkit, CuDNN: p.cudnn(toolkit), GCC: p.gcc(ctx, nvcc), Libc: p.libc()}
}

// sighting is a version and where it was seen. The zero value is none.
type sighting struct {
	version string
	env.Origin
}

func inFile(version, path string) sighting {
	if version == "" {
		return sighting{}
	}
	return sighting{version, env.Origin{Source: path, Basis: env.Installed}}
}

func (s sighting) component(path string) *env.Component {
	if s.version == "" {
		return nil
	}
	return &env.Component{Version: s.version, Path: path, Origin: s.Origin}
}

// ask runs `program --version` and parses what it prints.
func (p prober) ask(ctx context.Context, program string, parse func(output string) string) sighting {
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	output, err := subprocess.Output(ctx, p.Host, program, "--version")
	version := parse(string(output))
	if err != nil || version == "" {
		return sighting{}
	}
	return sighting{version, env.Origin{Source: program + " --version", Basis: env.Observed}}
}

// text returns the start of a file, or "" for one that cannot be read.
func (p prober) text(path string) string {
	content, _ := p.ReadHead(path, headSize)
	return strings.TrimPrefix(string(content), "\ufeff")
}

// list returns a folder's entries, or none for one that cannot be read.
func (p prober) list(dir string) []fs.DirEntry {
	entries, _ := p.FS.ReadDir(dir)
	return entries
}

// resolve follows links as far as it can.
func (p prober) resolve(path string) string {
	if resolved, err := p.FS.Resolve(path); err == nil {
		return resolved
	}
	return path
}

// prefixOf returns the folder above a program's bin or a library's lib.
func prefixOf(path string) string { return filepath.Dir(filepath.Dir(path)) }
