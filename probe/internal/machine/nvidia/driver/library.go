package driver

import (
	"fmt"
	"path/filepath"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/machine/ldpath"
	"envcheck/probe/internal/text"
)

const (
	cudaSoname = "libcuda.so.1"
	nvmlSoname = "libnvidia-ml.so.1"
	// nixFolder is on the RUNPATH of every Nix package that uses the GPU.
	nixFolder = "/run/opengl-driver/lib"
	// maxStubSize lies far above the toolkit's stub, of some 70 KB, and far below any real libcuda.
	maxStubSize = 1 << 20
)

// library is a driver library that would load.
type library struct {
	ldpath.Match
	file string // Path with its links followed
	size int64
}

func (s *system) findLibrary(soname string) (library, bool) {
	match, found := s.preloaded(soname)
	if !found {
		match, found = s.search.Find(soname)
	}
	if !found {
		match = ldpath.Match{Path: s.search.InFolders([]string{wslFolder, nixFolder}, soname), Via: "the platform's driver folder"}
	}
	return s.describe(match)
}

func (s *system) describe(match ldpath.Match) (library, bool) {
	if match.Path == "" {
		return library{}, false
	}
	file, err := s.h.FS.Resolve(match.Path)
	if err != nil {
		return library{}, false
	}
	info, err := s.h.FS.Stat(file)
	if err != nil {
		return library{}, false
	}
	return library{match, file, info.Size()}, true
}

// preloaded returns the copy that LD_PRELOAD names by its path, which is loaded before any search.
func (s *system) preloaded(soname string) (ldpath.Match, bool) {
	const variable = "LD_PRELOAD"
	for entry := range strings.FieldsSeq(strings.ReplaceAll(s.h.Vars[variable], ":", " ")) {
		if strings.Contains(entry, "/"+strings.TrimSuffix(soname, ".1")) && s.h.IsFile(entry) {
			return ldpath.Match{Path: s.h.Abs(entry), Via: variable}, true
		}
	}
	return ldpath.Match{}, false
}

// version returns the driver version in the file's name, or "". Under WSL and on a Jetson the name ends in 1.1.
func (l library) version() string {
	_, suffix, _ := strings.Cut(filepath.Base(l.file), ".so.")
	if !isDriverVersion(suffix) || version.Major(suffix) == "1" {
		return ""
	}
	return suffix
}

func (l library) inStubsFolder() bool { return filepath.Base(filepath.Dir(l.file)) == "stubs" }

func (l library) inCompatFolder() bool {
	return text.ContainsAny(filepath.ToSlash(l.Path+" "+l.file), "/compat/", "/cuda-compat")
}

// checkLibcuda records the libcuda that a job would load and, for a driver that is sound so far, what is wrong with it.
// answered says that NVML worked, and so that the driver's own libraries fit its module.
func (s *system) checkLibcuda(driver *env.Driver, answered bool) {
	l, found := s.findLibrary(cudaSoname)
	if found {
		driver.Library = &env.Component{Version: l.version(), Path: l.Path, Origin: probed(string(l.Via))}
	}
	if driver.State != "" {
		return
	}
	switch {
	case !found:
		if !s.tegra {
			driver.State, driver.Detail = env.DriverNoLibrary, cudaSoname+" is not on LD_LIBRARY_PATH, in the loader's cache or in its default folders"
		}
	case l.size == 0:
		driver.State, driver.Detail = env.DriverNoLibrary, l.file+" is an empty file"
	case l.inStubsFolder() || l.size < maxStubSize && !s.wsl: // WSL's real one is a small go-between
		driver.State, driver.Detail = env.DriverStub, fmt.Sprintf("%s is a stub, found through %s", l.Path, l.Via)
		driver.CUDA = "" // NVML had it from the stub
	case l.version() != "" && driver.Version != "" && !s.tegra:
		order := version.Order(l.version(), driver.Version)
		// The container toolkit may put the compat copy beside the driver's own, outside any compat folder.
		besideOwn := s.h.IsFile(filepath.Join(filepath.Dir(l.file), "libcuda.so."+driver.Version))
		driver.Compat = order != 0 && l.inCompatFolder() || order > 0 && (answered || besideOwn)
		if order < 0 || order > 0 && !driver.Compat {
			driver.State, driver.Detail = env.DriverMismatch, mismatch(driver.Version, l)
		}
	}
}

// describeMismatch names the two versions behind NVML's complaint, or returns "" where they cannot be seen.
func (s *system) describeMismatch() string {
	l, _ := s.findLibrary(nvmlSoname)
	if s.module == "" || l.version() == "" || l.version() == s.module {
		return ""
	}
	return mismatch(s.module, l)
}

func mismatch(module string, l library) string {
	return fmt.Sprintf("the kernel module is %s, but %s is %s", module, l.Path, l.version())
}
