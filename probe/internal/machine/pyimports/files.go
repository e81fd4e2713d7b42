package pyimports

import (
	"fmt"
	"io"
	"io/fs"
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
	folders map[string]func() map[string]fs.FileMode
	sources map[string]*source
	wanted  []request
	closed  bool
	buffers sync.Pool
}

// source is a file of Python.
type source struct {
	path    string
	parsing sync.Once
	tree    *pysyntax.File
	err     error
	// text is read again if it is asked for, which for most files it is not.
	text []byte
}

// request is an import statement that is about to be read, in a module of some package and folder.
type request struct {
	statement *pysyntax.Node
	folder    string
	search    []string
}

func newFiles(h *host.Host, tag string) *files {
	f := &files{h: h, tag: tag, folders: map[string]func() map[string]fs.FileMode{}, sources: map[string]*source{}}
	f.wake = sync.NewCond(&f.mutex)
	return f
}

// entries returns the types of what is in a folder, by name. It is nil for one that cannot be listed.
func (f *files) entries(folder string) map[string]fs.FileMode {
	f.mutex.Lock()
	list := f.folders[folder]
	if list == nil {
		list = sync.OnceValue(func() map[string]fs.FileMode {
			entries, err := f.h.FS.ReadDir(folder)
			if err != nil {
				return nil
			}
			types := make(map[string]fs.FileMode, len(entries))
			for _, entry := range entries {
				types[entry.Name()] = entry.Type()
			}
			return types
		})
		f.folders[folder] = list
	}
	f.mutex.Unlock()
	return list()
}

func (f *files) has(folder, name string, wanted fs.FileMode) bool {
	mode, found := f.entries(folder)[name]
	if found && mode&fs.ModeSymlink != 0 {
		info, err := f.h.FS.Stat(folder + "/" + name)
		return err == nil && info.Mode().Type() == wanted
	}
	return found && mode == wanted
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
			f.wake.Signal()
		}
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

// placeKind is how a module is stored.
type placeKind uint8

const (
	nowhere placeKind = iota
	sourceModule
	compiledModule
	namespacePackage
	// hidden is a module that is there, or may be, and cannot be read.
	hidden
)

// place is where a module is. folders is set for a package.
type place struct {
	kind    placeKind
	path    string
	folders []string
	// root is the folder that was searched.
	root string
}

// find looks for a module in folders, as Python's path finder does.
func (f *files) find(folders []string, name string) place {
	var portions []string
	for _, folder := range folders {
		isFolder := f.has(folder, name, fs.ModeDir)
		if inside := folder + "/" + name; isFolder {
			if kind, path := f.file(inside, "__init__"); kind != nowhere {
				return place{kind, path, []string{inside}, folder}
			} else if f.entries(inside) == nil {
				return place{kind: hidden}
			}
		}
		if kind, path := f.file(folder, name); kind != nowhere {
			return place{kind, path, nil, folder}
		}
		if isFolder {
			portions = append(portions, folder+"/"+name)
		}
	}
	if portions == nil {
		return place{}
	}
	return place{namespacePackage, portions[0], portions, strings.TrimSuffix(portions[0], "/"+name)}
}

func (f *files) file(folder, stem string) (placeKind, string) {
	for _, suffix := range []string{f.tag, ".abi3.so", ".so", ".py", ".pyc"} {
		if !f.has(folder, stem+suffix, 0) {
			continue
		}
		switch suffix {
		case ".py":
			return sourceModule, folder + "/" + stem + suffix
		case ".pyc":
			return hidden, folder + "/" + stem + suffix
		}
		return compiledModule, folder + "/" + stem + suffix
	}
	return nowhere, ""
}

// forOtherPython returns the compiled module of a name that is in some folders, and is tagged for another Python.
func (f *files) forOtherPython(folders []string, name string) string {
	var found []string
	for _, folder := range folders {
		for entry := range f.entries(folder) {
			if strings.HasPrefix(entry, name+".cpython-") && strings.HasSuffix(entry, ".so") {
				found = append(found, folder+"/"+entry)
			}
		}
	}
	if found == nil {
		return ""
	}
	return slices.Min(found)
}
