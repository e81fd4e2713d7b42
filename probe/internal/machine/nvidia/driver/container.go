package driver

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"envcheck/internal/dataset"
	"envcheck/probe/env"
	"envcheck/probe/internal/facts"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/ldpath"
)

const cudaLinkName = "libcuda.so"

// Container returns what the files and variables of h say about a driver yet to come, or nil.
// found is what Probe returned, or the zero value where the driver was not asked.
func Container(h *host.Host, found Result) *env.Container {
	started := found.Driver != nil && found.Driver.State != env.DriverMissing
	if started && !found.Machine.Container {
		return nil
	}
	c := facts.Requirements(h.Vars, func(string) env.Origin { return probed("the environment") })
	s := system{h: h, search: ldpath.New(h)}
	compat, stub := s.findCompat(), s.findStub()
	if c == nil {
		if compat == nil && stub == nil {
			return nil
		}
		c = &env.Container{}
	}
	c.Compat, c.Stub, c.Started = compat, stub, started
	return c
}

// aheadOfDriver returns the first file of that name on LD_LIBRARY_PATH, before any folder that the driver is mounted in.
func (s *system) aheadOfDriver(name string) (library, bool) {
	folders := s.search.LibraryPathFolders()
	getsDriver := func(folder string) bool {
		folder = filepath.ToSlash(filepath.Clean(folder))
		return path.Base(folder) != "lib" && slices.Contains(s.search.DefaultFolders(), folder)
	}
	if i := slices.IndexFunc(folders, getsDriver); i >= 0 {
		folders = folders[:i]
	}
	return s.describe(ldpath.Match{Path: s.search.InFolders(folders, name), Via: ldpath.LibraryPath})
}

func (s *system) findStub() *env.DriverCopy {
	for _, name := range []string{cudaSoname, cudaLinkName} {
		if l, found := s.aheadOfDriver(name); found && (l.inStubsFolder() || path.Base(path.Dir(l.Path)) == "stubs") {
			return &env.DriverCopy{Path: l.Path, Wins: name == cudaSoname, Origin: probed(string(l.Via))}
		}
	}
	return nil
}

func (s *system) findCompat() *env.DriverCopy {
	// A link to lib.real is made anew at each start, and only where the copy works.
	if l, found := s.aheadOfDriver(cudaSoname); found && l.inCompatFolder() && l.version() != "" && !strings.Contains(l.file, "lib.real") {
		return &env.DriverCopy{Version: l.version(), Path: l.Path, Wins: true, Origin: probed(string(l.Via))}
	}
	var folders struct{ Compat []string }
	dataset.Decode("probe/toolkit.toml", &folders)
	for _, folder := range folders.Compat {
		entries, _ := s.h.FS.ReadDir(folder)
		for _, entry := range slices.Backward(entries) {
			if !strings.HasPrefix(entry.Name(), cudaLinkName+".") {
				continue
			}
			if l, found := s.describe(ldpath.Match{Path: path.Join(folder, entry.Name())}); found && l.version() != "" {
				return &env.DriverCopy{Version: l.version(), Path: l.Path, Origin: probed(folder)}
			}
		}
	}
	return nil
}
