package loader

import (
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
	handles []host.File
}

// file is a library on disk. Object is nil where it is damaged.
type file struct {
	*elfile.Object
	path   string
	info   fs.FileInfo
	damage error
}

func newFiles(h *host.Host) *files {
	return &files{h: h, folders: map[string]string{}, opened: map[string]*file{}}
}

func (d *files) close() {
	for _, handle := range d.handles {
		handle.Close()
	}
}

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
	handle, err := d.h.FS.Open(name)
	if err != nil {
		return nil
	}
	d.handles = append(d.handles, handle)
	f := &file{path: name}
	if f.info, err = handle.Stat(); err != nil {
		return nil
	}
	header, err := elfile.Open(handle, f.info.Size())
	if err == nil && d.search != nil && header.Kind != d.kind {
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
