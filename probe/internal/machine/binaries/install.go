package binaries

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/pkgname"
)

const (
	largestRecord = 32 << 20
	smallFile     = 64 << 10
	// walkedFolders bounds the search of a source tree.
	walkedFolders = 64
)

// install is one package in one folder of the search path.
type install struct {
	env.Package
	// metadata is its dist-info or egg-info folder, or "".
	metadata string
	// editable marks a package whose files lie in its source tree.
	editable  bool
	libraries []Binary
}

// listInstalls returns the packages that would be imported, and the libraries at the top of each folder.
func listInstalls(h *host.Host, searchPath []string, packages []env.Package) (installs []*install, loose []Binary) {
	type place struct{ folder, name string }
	metadata, editable := map[place]string{}, map[place]bool{}
	for _, folder := range searchPath {
		entries, _ := h.FS.ReadDir(folder) // the search for packages reports a folder that cannot be read
		for _, entry := range entries {
			name := entry.Name()
			stem, _, _ := strings.Cut(strings.TrimSuffix(name, path.Ext(name)), "-")
			switch ext := path.Ext(name); {
			case ext == ".dist-info", ext == ".egg-info":
				metadata[place{folder, pkgname.Package(stem)}] = filepath.Join(folder, name)
			case ext == ".pth":
				editable[place{folder, pkgname.Package(strings.TrimLeft(strings.TrimPrefix(stem, "__editable__"), "._"))}] = true
			case ext == ".so" && pkgname.IsOwnLibrary(name):
				loose = append(loose, below(folder, name, "", 0))
			}
		}
	}
	for _, pkg := range packages {
		if pkg.Shadowed || pkg.Path == "" || pkgname.IsVendorPackage(pkg.Name) {
			continue
		}
		in := &install{Package: pkg, metadata: metadata[place{pkg.Path, pkg.Name}], editable: editable[place{pkg.Path, pkg.Name}]}
		switch path.Ext(pkg.Source) {
		case ".dist-info", ".egg-info":
			in.metadata = pkg.Source
		case ".egg":
			in.metadata = filepath.Join(pkg.Source, "EGG-INFO")
		}
		installs = append(installs, in)
	}
	return installs, loose
}

// list returns the files that may be the package's libraries.
func (in *install) list(h *host.Host) []Binary {
	recorded, hasRecord := in.recorded(h)
	isFramework := pkgname.Binaries().Frameworks.Match(in.Name)
	if hasRecord && !isFramework && (len(recorded) > 0 || !in.editable && !in.FromSource) {
		return recorded
	}
	// conda's RECORD is from before it moved a framework's libraries, and left links in their place.
	found, known := in.walked(h, hasRecord), map[string]bool{}
	for _, b := range found {
		known[b.Path] = true
	}
	for _, b := range recorded {
		if !known[b.Path] {
			found = append(found, b)
		}
	}
	return found
}

var recordReaders = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, smallFile) }}

// recorded returns the libraries in RECORD, whose lines are path,hash,size.
func (in *install) recorded(h *host.Host) (libraries []Binary, hasRecord bool) {
	if path.Ext(in.metadata) != ".dist-info" {
		return nil, false
	}
	file, err := h.FS.Open(filepath.Join(in.metadata, "RECORD"))
	if err != nil {
		return nil, false
	}
	defer file.Close()
	lines := recordReaders.Get().(*bufio.Reader)
	defer recordReaders.Put(lines)
	lines.Reset(io.LimitReader(file, largestRecord))
	for err == nil {
		var line []byte
		line, err = lines.ReadSlice('\n')
		if !bytes.Contains(line, []byte(".so")) {
			continue
		}
		fields := strings.Split(strings.TrimSpace(string(line)), ",")
		if pkgname.IsOwnLibrary(fields[0]) && filepath.IsLocal(fields[0]) {
			size, _ := strconv.ParseInt(fields[len(fields)-1], 10, 64) // the size is optional
			libraries = append(libraries, below(in.Path, fields[0], in.Name, size))
		}
	}
	return libraries, true
}

// walked searches the package's folders: a source tree breadth first, and any other only at its top and in lib.
func (in *install) walked(h *host.Host, hasRecord bool) []Binary {
	roots, project := []string{in.Path}, in.project(h)
	if project != "" {
		roots = []string{project, filepath.Join(project, "src"), filepath.Join(project, "python")}
	}
	deep := project != "" || !hasRecord && (in.FromSource || in.Installer == env.Pip || pkgname.Binaries().Frameworks.Match(in.Name))
	modules := in.modules(h)
	var found []Binary
	for _, root := range roots {
		var queue []string
		for _, module := range modules {
			queue = append(queue, module, module+"/lib")
		}
		if project != "" || in.FromSource && !hasRecord {
			queue = append(queue, ".") // where an in-place build leaves a module that is in no package
		}
		for i := 0; i < len(queue) && i < walkedFolders; i++ {
			entries, _ := h.FS.ReadDir(filepath.Join(root, queue[i])) // most of the places tried are not there
			for _, entry := range entries {
				switch name := entry.Name(); {
				case entry.IsDir():
					if deep && queue[i] != "." && name != "lib" && !pkgname.Binaries().SkippedFolders.Match(name) {
						queue = append(queue, path.Join(queue[i], name))
					}
				case strings.Contains(name, ".so") && pkgname.IsOwnLibrary(name):
					b := below(root, path.Join(queue[i], name), in.Name, 0)
					if info, err := h.FS.Stat(b.Path); err == nil {
						b.size = info.Size()
						found = append(found, b)
					}
				}
			}
		}
	}
	return found
}

// modules returns the names under which the package is imported.
func (in *install) modules(h *host.Host) []string {
	var modules []string
	if in.metadata != "" {
		content, _ := h.ReadHead(filepath.Join(in.metadata, "top_level.txt"), smallFile) // the file is optional
		for module := range strings.FieldsSeq(string(content)) {
			if filepath.IsLocal(module) && !pkgname.Binaries().SkippedFolders.Match(module) {
				modules = append(modules, module)
			}
		}
	}
	if len(modules) == 0 {
		return []string{strings.ReplaceAll(in.Name, "-", "_")}
	}
	return modules
}

// project returns the source tree of an editable install, or "".
func (in *install) project(h *host.Host) string {
	if !in.editable && !in.FromSource || in.metadata == "" {
		return ""
	}
	var direct struct {
		URL string
		Dir struct{ Editable bool } `json:"dir_info"`
	}
	content, _ := h.ReadHead(filepath.Join(in.metadata, "direct_url.json"), smallFile) // the file is optional
	if json.Unmarshal(content, &direct) != nil || !direct.Dir.Editable {
		return ""
	}
	address, err := url.Parse(direct.URL)
	if err != nil {
		return ""
	}
	return address.Path
}
