package probe

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/savedreport"
)

// ReadMembers visits each environment in some files, folders and streams of reports; the path - stands for stdin.
// It calls visit from several goroutines at once. What cannot be read is a member whose Read says why.
// Read is valid until the visit ends.
func ReadMembers(paths []string, stdin io.Reader, o ReadOptions, visit func(env.Member)) {
	r := memberReader{options: o, visit: visit, jobs: make(chan func(*scratch), 32)}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			var s scratch
			for job := range r.jobs {
				job(&s)
			}
		})
	}
	for i, path := range r.expand(paths) {
		info, err := os.Stat(path)
		switch {
		case path == "-":
			r.stream(i, "stdin", stdin, false, r.queue)
		case err == nil && info.Mode().IsRegular() && info.Size() <= smallFile:
			r.queue(func(s *scratch) { r.smallFile(i, path, s) })
		default:
			r.file(i, path, r.queue)
		}
	}
	close(r.jobs)
	workers.Wait()
}

// smallFile is the size up to which a file is first taken for a single report.
const smallFile = 4 << 20

type memberReader struct {
	options ReadOptions
	visit   func(env.Member)
	jobs    chan func(*scratch)
}

// scratch is a worker's buffers.
type scratch struct {
	savedreport.Outliner
	file bytes.Buffer
}

func (r *memberReader) queue(job func(*scratch)) { r.jobs <- job }

func (r *memberReader) fail(input int, name string, err error) {
	r.offer(env.Member{Name: name, Order: []int{input}}, func() (Input, error) { return Input{}, err })
}

func (r *memberReader) offer(member env.Member, read func() (Input, error)) {
	member.Read = func() (env.Environment, bool, error) {
		input, err := read()
		return input.Environment, input.listsAll(), err
	}
	r.visit(member)
}

// expand puts in a folder's place the files in it, but hidden ones.
func (r *memberReader) expand(paths []string) []string {
	var files []string
	for _, path := range paths {
		if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
			return e.Type()&^os.ModeSymlink != 0 || strings.HasPrefix(e.Name(), ".")
		})
		if err != nil || len(entries) == 0 {
			r.fail(len(files), path, cmp.Or(err, fmt.Errorf("%s: the folder holds no file", path)))
		}
		for _, entry := range entries {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files
}

func (r *memberReader) smallFile(input int, path string, s *scratch) {
	s.file.Reset()
	file, err := os.Open(path)
	if err == nil {
		_, err = s.file.ReadFrom(file)
		_ = file.Close()
	}
	raw := bytes.TrimSpace(s.file.Bytes())
	if err == nil && bytes.HasPrefix(raw, []byte("{")) {
		if outline := s.Outline(raw); outline.IsReport && outline.Size == len(raw) {
			r.report([]int{input}, path, path, raw, outline)
			return
		}
	}
	r.file(input, path, func(job func(*scratch)) { job(s) })
}

func (r *memberReader) report(order []int, name, source string, raw []byte, outline savedreport.Outline) {
	if outline.Size == 0 {
		outline.Likeness = ""
	}
	r.offer(env.Member{Name: name, Order: order, Likeness: outline.Likeness, Memory: outline.Memory}, func() (Input, error) {
		return Read(source, bytes.NewReader(raw), r.options)
	})
}

func (r *memberReader) file(input int, path string, run func(func(*scratch))) {
	file, err := os.Open(path)
	if err != nil {
		r.fail(input, path, err)
		return
	}
	defer func() { _ = file.Close() }()
	r.stream(input, path, file, true, run)
}

// listsAll reports whether the input names every package of its environment, so that an absence means something.
func (in Input) listsAll() bool {
	e := in.Environment
	if e.Machine != nil {
		return e.Python != nil || len(e.Packages) > 0
	}
	listing := strings.HasPrefix(in.Format, "pip ") || strings.HasPrefix(in.Format, "conda list") || in.Format == "environment.yml"
	// A saved report may have been made from a pasted one.
	saved := in.Report && (e.Python == nil || e.Python.Basis != env.Observed)
	return len(e.Packages) > 0 && !slices.ContainsFunc(e.Packages, func(p env.Package) bool {
		installed := p.Basis == env.Installed || p.Basis == env.Flag || p.Basis == ""
		return !p.Complete && (!installed || !listing && !saved)
	})
}
