package loader

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"envcheck/probe/internal/binfmt/elfile"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/ldpath"
	"envcheck/probe/internal/text"
)

// files opens each file of a machine at most once. It is not safe for concurrent use.
type files struct {
	h       *host.Host
	search  *ldpath.Search
	kind    elfile.Kind
	folders map[string]string
	opened  map[string]*file
	handles []*handle
	// foreign holds, by path, the files for another processor, and unreadable the names that may open for the job.
	foreign    map[string]elfile.Kind
	unreadable map[string]bool
}

// file is a library on disk. Object is nil where it is damaged.
type file struct {
	*elfile.Object
	path   string
	info   fs.FileInfo
	damage error
}

func newFiles(h *host.Host) *files {
	return &files{h: h, folders: map[string]string{}, opened: map[string]*file{},
		foreign: map[string]elfile.Kind{}, unreadable: map[string]bool{}}
}

// handle is a file that opens again if it is read after a release.
type handle struct {
	fs   host.FS
	path string
	open host.File
}

func (h *handle) ReadAt(b []byte, offset int64) (int, error) {
	if h.open == nil {
		open, err := h.fs.Open(h.path)
		if err != nil {
			return 0, err
		}
		h.open = open
	}
	return h.open.ReadAt(b, offset)
}

// release closes all but the files that were opened first.
func (d *files) release(keep int) {
	for _, h := range d.handles[min(keep, len(d.handles)):] {
		if h.open != nil {
			h.open.Close()
			h.open = nil
		}
	}
}

func (d *files) close() { d.release(0) }

// folder returns a folder's real path, or "" where there is none. Cleaning would not do, as .. follows links.
func (d *files) folder(name string) string {
	resolved, known := d.folders[name]
	if !known {
		full := name
		if !path.IsAbs(name) {
			full = d.h.Dir + "/" + name
		}
		if d.h.IsDir(full) {
			resolved, _ = d.h.FS.Resolve(full)
		}
		d.folders[name] = resolved
	}
	return resolved
}

// expand returns the folders of a search path that exist.
func (d *files) expand(list, origin string) []string {
	if list == "" {
		return nil
	}
	var folders []string
	for entry := range strings.SplitSeq(list, ":") {
		for _, name := range d.search.Expand(entry, origin) {
			if folder := d.folder(name); folder != "" {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// at returns the file at a path, or nil where the loader would pass over it.
func (d *files) at(name string) *file {
	dir, base := path.Split(name)
	if dir = d.folder(dir); dir == "" {
		return nil
	}
	return d.in(dir, base)
}

// realPath returns the name under which at knows a file.
func (d *files) realPath(name string) string {
	dir, base := path.Split(name)
	return path.Join(d.folder(dir), base)
}

// in is at for a folder whose real path is known.
func (d *files) in(folder, base string) *file {
	name := path.Join(folder, base)
	f, known := d.opened[name]
	if !known {
		f = d.read(name)
		d.opened[name] = f
	}
	return f
}

func (d *files) read(name string) *file {
	open, err := d.h.FS.Open(name)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, host.ErrNotRegular) {
			d.unreadable[path.Base(name)] = true
		}
		return nil
	}
	reader := &handle{d.h.FS, name, open}
	d.handles = append(d.handles, reader)
	f := &file{path: name}
	if f.info, err = open.Stat(); err != nil {
		return nil
	}
	header, err := elfile.Open(reader, f.info.Size())
	if err == nil && d.search != nil && header.Kind != d.kind {
		d.foreign[name] = header.Kind
		return nil
	}
	if f.damage = err; err == nil {
		f.Object, f.damage = header.Dynamic()
	}
	return f
}

func (f *file) same(other *file) bool { return f == other || host.SameFile(f.info, other.info) }

// glob returns the paths below a folder that fit a pattern, in order.
func (d *files) glob(folder, pattern string) []string {
	first, rest, deeper := strings.Cut(pattern, "/")
	var names []string
	if strings.ContainsAny(first, "*[") {
		entries, _ := d.h.FS.ReadDir(folder) // one that cannot be read holds nothing for Python either
		for _, entry := range entries {
			if text.MatchesAny(entry.Name(), first) {
				names = append(names, entry.Name())
			}
		}
	} else if deeper || d.h.IsFile(path.Join(folder, first)) {
		names = []string{first}
	}
	var paths []string
	for _, name := range names {
		if deeper {
			paths = append(paths, d.glob(path.Join(folder, name), rest)...)
		} else {
			paths = append(paths, path.Join(folder, name))
		}
	}
	return paths
}
