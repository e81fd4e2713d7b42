package loader

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/python"
	"envcheck/probe/internal/text"
)

// maxHeld bounds the files that stay open between imports, since a process may be allowed only 1,024.
const maxHeld = 256

// Extensions loads a program's compiled modules into one modelled process, in the background and in the order given.
// Its methods are for one goroutine.
type Extensions struct {
	asked map[request]bool
	// last is closed when the latest request is done. Each waits for the one before it.
	last chan struct{}
	do   func(request)
	job  *job
}

// request is an import or, with byCtypes, a call of dlopen.
type request struct {
	path             string
	byCtypes, global bool
}

// NewExtensions returns the Extensions of a Python. It reads nothing until asked, and nothing after ctx ends.
func NewExtensions(ctx context.Context, h *host.Host, py python.Result) *Extensions {
	j := &job{files: newFiles(h), py: py, faults: map[string]env.ImportFault{}}
	begin := sync.OnceFunc(j.begin)
	x := &Extensions{asked: map[request]bool{}, last: make(chan struct{}), job: j, do: func(r request) {
		if ctx.Err() == nil {
			begin()
			j.serve(ctx, r)
			j.release(maxHeld)
		}
	}}
	close(x.last)
	return x
}

// Import notes that Python imports a compiled module.
func (x *Extensions) Import(path string) { x.add(request{path: path}) }

// Open notes that Python opens a library with ctypes.
func (x *Extensions) Open(path string, global bool) { x.add(request{path, true, global}) }

func (x *Extensions) add(r request) {
	if x.asked[r] {
		return
	}
	x.asked[r] = true
	before, done := x.last, make(chan struct{})
	x.last = done
	go func() {
		defer close(done)
		<-before
		x.do(r)
	}()
}

// Faults waits, and returns by path the imported files that are sure to fail.
func (x *Extensions) Faults() map[string]env.ImportFault {
	<-x.last
	return maps.Clone(x.job.faults)
}

// Close waits, and closes the files.
func (x *Extensions) Close() {
	<-x.last
	x.job.close()
}

// job is the state of the Python that Extensions models.
type job struct {
	*files
	py python.Result
	// loader has no process where the Python does not run on glibc.
	loader importer
	// recipes holds the installed packages that have one, and prepared those whose preloads are done.
	recipes  []installation
	prepared []string
	numpy2   bool
	faults   map[string]env.ImportFault
}

func (j *job) begin() {
	j.numpy2, j.recipes = j.hasNumPy2(), installed(j.h, j.py)
	if p, fault := start(j.files, j.py.Interpreter); fault == nil { // Imports reports a Python that cannot start
		j.loader = importer{p, j.py}
	}
}

func (j *job) serve(ctx context.Context, r request) {
	if j.loader.process != nil {
		m := j.prepare(r)
		_, load := j.loader.dlopen(r.path, j.loader.main, m)
		if r.byCtypes {
			return
		}
		if load != nil {
			if fault, sure := j.unloadable(ctx, r.path, m, load); sure {
				j.faults[r.path] = fault
				return
			}
		}
	}
	if j.numpy2 && !r.byCtypes {
		if message := j.numpyError(r.path); message != "" {
			j.faults[r.path] = env.ImportFault{Kind: env.OtherNumPy, File: r.path, Error: message}
		}
	}
}

// recipeOf returns the package with a recipe that a file is in, or nil.
func (j *job) recipeOf(name string) *installation {
	at := slices.IndexFunc(j.recipes, func(pkg installation) bool {
		return strings.HasPrefix(name, path.Join(pkg.folder, path.Dir(pkg.Marker))+"/")
	})
	if at < 0 {
		return nil
	}
	return &j.recipes[at]
}

// prepare makes the preloads of a file's package, whose arguments its source seldom settles. It returns the file's own flags.
func (j *job) prepare(r request) mode {
	m, pkg := mode{Global: r.global}, j.recipeOf(r.path)
	if pkg == nil {
		return m
	}
	first := !slices.Contains(j.prepared, pkg.name)
	if first {
		j.prepared = append(j.prepared, pkg.name)
	}
	for _, s := range pkg.Load {
		if !j.loader.takes(*pkg, s) {
			continue
		}
		if first && (s.Preloads || s.Global) {
			if name := j.loader.fileOf(*pkg, s); name != "" {
				j.loader.open(*pkg, s, name) // where it fails, so does the module that needs it
			}
		}
		if text.MatchesAny(strings.TrimPrefix(r.path, pkg.folder+"/"), s.File) {
			m.Global, m.Lazy = m.Global || s.Global, m.Lazy || s.Lazy
		}
	}
	return m
}
