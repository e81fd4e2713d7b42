package pyimports

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"envcheck/probe/internal/host"
	"envcheck/probe/internal/pysyntax"
)

// files lists folders and parses source, once each, and ahead of need on spare cores.
type files struct {
	h *host.Host
	// tag ends the name of a module that is compiled for this Python: ".cpython-311-x86_64-linux-gnu.so".
	tag string

	mutex   sync.Mutex
	wake    *sync.Cond
	folders map[string]*folder
	sources map[string]*source
	wanted  []request
	closed  bool
	buffers sync.Pool

	// Functions are read as they are called, and often several from one file.
	lastPath string
	lastFile host.File
	lastSpan []byte
}

// source is a file of Python.
type source struct {
	path    string
	parsing sync.Once
	tree    *pysyntax.File
	err     error
	// text is set for code that is in no file of its own.
	text []byte
}

// request is an import statement that is about to be read, in a module of some package and folder.
type request struct {
	statement *pysyntax.Node
	folder    string
	search    []string
}

func newFiles(h *host.Host, tag string) *files {
	f := &files{h: h, tag: tag, folders: map[string]*folder{}, sources: map[string]*source{}}
	f.wake = sync.NewCond(&f.mutex)
	return f
}

func (f *files) read(path string, buffer []byte) ([]byte, error) {
	file, err := f.h.FS.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > maxSourceMiB<<20 {
		return nil, fmt.Errorf("it is larger than %d MiB, which is the limit", maxSourceMiB)
	}
	buffer = slices.Grow(buffer[:0], int(info.Size()))[:info.Size()]
	_, err = io.ReadFull(file, buffer)
	return buffer, err
}

// scan shows a file's text to a function that must not keep it.
func (f *files) scan(path string, look func(text []byte)) error {
	buffer, _ := f.buffers.Get().(*[]byte)
	if buffer == nil {
		buffer = new([]byte)
	}
	defer f.buffers.Put(buffer)
	text, err := f.read(path, *buffer)
	if err == nil {
		*buffer = text
		look(text)
	}
	return err
}

// span returns a part of a file, or nil. It is valid until the next call.
func (f *files) span(path string, start, end int) []byte {
	if path != f.lastPath {
		file, err := f.h.FS.Open(path)
		if err != nil {
			return nil
		}
		f.closeLast()
		f.lastPath, f.lastFile = path, file
	}
	f.lastSpan = slices.Grow(f.lastSpan[:0], end-start)[:end-start]
	if n, _ := f.lastFile.ReadAt(f.lastSpan, int64(start)); n < end-start {
		return nil
	}
	return f.lastSpan
}

func (f *files) closeLast() {
	if f.lastFile != nil {
		f.lastFile.Close()
	}
}

// parse returns a file, parsed. With a search path, what the file is sure to import is parsed next.
func (f *files) parse(path string, search []string) *source {
	f.mutex.Lock()
	s := f.sources[path]
	if s == nil {
		s = &source{path: path}
		f.sources[path] = s
	}
	f.mutex.Unlock()
	s.parsing.Do(func() {
		if err := f.scan(path, func(text []byte) { s.tree, s.err = pysyntax.Parse(text) }); err != nil {
			s.err = err
		}
		if s.err == nil && search != nil {
			f.expect(s.tree.Body, path[:strings.LastIndexByte(path, '/')], search)
		}
	})
	return s
}

// expect queues the imports among some statements, so that the first is taken first.
func (f *files) expect(statements []pysyntax.Node, folder string, search []string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for i := len(statements) - 1; i >= 0; i-- {
		if n := &statements[i]; n.Kind == pysyntax.Import || n.Kind == pysyntax.From {
			f.wanted = append(f.wanted, request{n, folder, search})
		}
	}
	if len(f.wanted) > 1 {
		f.wake.Broadcast()
	}
}

// work serves requests until close.
func (f *files) work() {
	for {
		f.mutex.Lock()
		for len(f.wanted) == 0 && !f.closed {
			f.wake.Wait()
		}
		if f.closed {
			f.mutex.Unlock()
			return
		}
		next := f.wanted[len(f.wanted)-1]
		f.wanted = f.wanted[:len(f.wanted)-1]
		f.mutex.Unlock()
		f.serve(next)
	}
}

func (f *files) close() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.closeLast()
	f.closed = true
	f.wake.Broadcast()
}

// serve guesses which files an import will need. A wrong guess costs only time.
func (f *files) serve(q request) {
	descend := func(folders []string, dotted string) []string {
		for part := range strings.SplitSeq(dotted, ".") {
			if part == "" || len(folders) == 0 {
				break
			}
			at := f.find(folders, part)
			if folders = at.folders; at.kind == sourceModule {
				f.parse(at.path, q.search)
			}
		}
		return folders
	}
	folders, dotted := q.search, strings.TrimLeft(q.statement.Text, ".")
	if dots := len(q.statement.Text) - len(dotted); dots > 0 {
		for ; dots > 1; dots-- {
			q.folder = q.folder[:max(0, strings.LastIndexByte(q.folder, '/'))]
		}
		folders = []string{q.folder}
	}
	folders = descend(folders, dotted)
	for _, alias := range q.statement.Kids {
		descend(folders, alias.Text)
	}
}
