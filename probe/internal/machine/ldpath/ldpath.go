// Package ldpath finds a shared library where glibc's dynamic loader would, without loading it.
package ldpath

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"envcheck/probe/internal/host"
)

// Via is the step of the search at which a library was found.
type Via string

// The steps, in the loader's order.
const (
	LibraryPath Via = "LD_LIBRARY_PATH"
	Cache       Via = "/etc/ld.so.cache"
	Default     Via = "the loader's default folders"
)

// Match is the file that the loader would open, with links not yet followed, and why it wins.
type Match struct {
	Path string
	Via  Via
}

// Search is one machine's library search, for a program with no RPATH or RUNPATH. It is safe for concurrent use.
type Search struct {
	h     *host.Host
	arch  arch
	cache func() []cacheEntry
}

// arch is a processor, as ELF headers and Debian's library folders name it.
type arch struct {
	goarch  string
	machine elf.Machine
	triplet string
	// platforms holds what $PLATFORM may stand for.
	platforms []string
}

var arches = []arch{
	{"amd64", elf.EM_X86_64, "x86_64-linux-gnu", []string{"x86_64", "haswell"}},
	{"arm64", elf.EM_AARCH64, "aarch64-linux-gnu", []string{"aarch64"}},
	{"ppc64le", elf.EM_PPC64, "powerpc64le-linux-gnu", []string{"power8", "power9", "power10"}},
}

func archOf(goarch string) arch {
	return arches[max(0, slices.IndexFunc(arches, func(a arch) bool { return a.goarch == goarch }))]
}

// New returns the search on h, for its processor. It reads nothing until asked.
func New(h *host.Host) *Search { return newSearch(h, archOf(cmp.Or(h.Arch, runtime.GOARCH))) }

// machineOffset is where an ELF header names the processor.
const machineOffset = 18

// ProcessorOf returns the processor of the first of these programs that is built for a known one, or "".
func ProcessorOf(h *host.Host, programs ...string) string {
	for _, program := range programs {
		head, _ := h.ReadHead(program, machineOffset+2) // the next may be there
		for _, a := range arches {
			if len(head) == machineOffset+2 && elf.Machine(binary.LittleEndian.Uint16(head[machineOffset:])) == a.machine {
				return a.goarch
			}
		}
	}
	return ""
}

// For returns the search on h for a processor, or nil for one whose folders are not known.
func For(h *host.Host, machine elf.Machine) *Search {
	for _, a := range arches {
		if a.machine == machine {
			return newSearch(h, a)
		}
	}
	return nil
}

func newSearch(h *host.Host, a arch) *Search {
	return &Search{h: h, arch: a, cache: sync.OnceValue(func() []cacheEntry {
		data, _ := h.ReadHead(string(Cache), maxCache) // the loader too goes on without a cache
		return parseCache(data)
	})}
}

// Find returns the library that would load for a soname.
func (s *Search) Find(soname string) (Match, bool) {
	if path := s.InFolders(s.LibraryPathFolders(), soname); path != "" {
		return Match{path, LibraryPath}, true
	}
	if path := s.InCache(soname); path != "" {
		return Match{path, Cache}, true
	}
	if path := s.InFolders(s.DefaultFolders(), soname); path != "" {
		return Match{path, Default}, true
	}
	return Match{}, false
}

// LibraryPathFolders returns the folders of LD_LIBRARY_PATH. An empty entry is the working directory.
func (s *Search) LibraryPathFolders() []string {
	value := s.h.Vars[string(LibraryPath)]
	if value == "" {
		return nil
	}
	var folders []string
	for folder := range strings.SplitSeq(strings.ReplaceAll(value, ";", ":"), ":") {
		folders = append(folders, s.h.Abs(folder))
	}
	return folders
}

// Expand replaces $ORIGIN, $LIB and $PLATFORM in a path. The last two depend on the loader's build and on the
// processor, so each of their values gives a path.
func (s *Search) Expand(path, origin string) []string {
	paths := []string{path}
	for _, token := range []struct {
		name   string
		values []string
	}{{"LIB", []string{"lib/" + s.arch.triplet, "lib64", "lib"}}, {"PLATFORM", s.arch.platforms}, {"ORIGIN", []string{origin}}} {
		bare, braced := "$"+token.name, "${"+token.name+"}"
		if !strings.Contains(path, bare) && !strings.Contains(path, braced) {
			continue
		}
		var expanded []string
		for _, p := range paths {
			for _, value := range token.values {
				expanded = append(expanded, strings.ReplaceAll(strings.ReplaceAll(p, bare, value), braced, value))
			}
		}
		paths = expanded
	}
	return paths
}

// DefaultFolders returns the folders that are built into the loaders of the common distributions.
func (s *Search) DefaultFolders() []string {
	return []string{"/lib/" + s.arch.triplet, "/usr/lib/" + s.arch.triplet, "/lib64", "/usr/lib64", "/lib", "/usr/lib"}
}

// InFolders returns the first file of that name that the loader would not pass over, or "".
func (s *Search) InFolders(folders []string, soname string) string {
	for _, folder := range folders {
		if path := filepath.Join(folder, soname); s.accepts(path) {
			return path
		}
	}
	return ""
}

// InCache returns the file that ld.so.cache gives for a soname, or "".
func (s *Search) InCache(soname string) string {
	for _, entry := range s.cache() {
		if entry.soname == soname && s.accepts(entry.path) {
			return entry.path
		}
	}
	return ""
}

// accepts reports whether the loader stops at a file. It passes over one built for another processor,
// but stops, and fails, at one that is damaged.
func (s *Search) accepts(path string) bool {
	head, err := s.h.ReadHead(path, machineOffset+2)
	if err != nil {
		return false
	}
	if len(head) < machineOffset+2 || string(head[:len(elf.ELFMAG)]) != elf.ELFMAG {
		return true
	}
	return elf.Class(head[elf.EI_CLASS]) == elf.ELFCLASS64 &&
		elf.Machine(binary.LittleEndian.Uint16(head[machineOffset:])) == s.arch.machine
}

// Listed returns the paths that ldconfig -p prints for a soname, whether or not they are still there.
func (s *Search) Listed(soname string) (paths []string) {
	for _, entry := range s.cache() {
		if entry.soname == soname {
			paths = append(paths, entry.path)
		}
	}
	return paths
}
