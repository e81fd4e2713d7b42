package toolchain

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"envcheck/probe/env"
)

// place is a folder, and the variable that chose it. Its path is empty where it is not known.
type place struct{ path, variable string }

// under returns a folder below the first of some variables that is set.
func (p *prober) under(folder string, variables ...string) place {
	if name, value := p.first(variables...); name != "" {
		return place{filepath.Join(p.Host.Abs(value), folder), name}
	}
	return place{}
}

func (p *prober) tritonCache() place {
	if chosen := p.under("", "TRITON_CACHE_DIR"); chosen.path != "" {
		return chosen
	}
	return p.under(".triton/cache", "TRITON_HOME", "HOME")
}

func (p *prober) inductorCache() place {
	if chosen := p.under("", "TORCHINDUCTOR_CACHE_DIR"); chosen.path != "" {
		return chosen
	}
	// Python takes the first temporary folder in which it can write.
	_, user := p.first("LOGNAME", "USER", "LNAME", "USERNAME")
	for _, temporary := range []place{p.under("", "TMPDIR"), p.under("", "TEMP"), p.under("", "TMP"), {path: "/tmp"}, {path: "/var/tmp"}, {path: "/usr/tmp"}, {path: p.Host.Dir}} {
		if temporary.path == "" || !p.Host.IsDir(temporary.path) {
			continue
		}
		if limits := p.Host.LimitsOf(temporary.path); !limits.ReadOnly && !limits.Denied && !limits.Full {
			return place{filepath.Join(temporary.path, "torchinductor_"+cmp.Or(user, "USER")), temporary.variable}
		}
	}
	return place{}
}

// cache judges a folder, or the nearest one above it that exists, in which it would be made.
func (p *prober) cache(cache place) *env.Lack {
	if cache.path == "" || !p.Host.Runs { // an image's folders are mounted, and its user chosen, as it starts
		return nil
	}
	folder := cache.path
	info, err := p.Host.FS.Stat(folder)
	for folder != filepath.Dir(folder) && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, fs.ErrPermission)) {
		folder = filepath.Dir(folder)
		info, err = p.Host.FS.Stat(folder)
	}
	if err != nil {
		return nil
	}
	lack := &env.Lack{Sought: cache.path, Variable: cache.variable, Detail: folder}
	switch limits := p.Host.LimitsOf(folder); {
	case !info.IsDir():
		lack.Obstacle = env.FolderIsFile
	case limits.ReadOnly:
		lack.Obstacle = env.FolderReadOnly
	case limits.Denied:
		lack.Obstacle = env.FolderDenied
	case limits.Full:
		lack.Obstacle = env.FolderFull
	case limits.NoExec:
		lack.Obstacle = env.FolderNoExec
	default:
		return nil
	}
	return lack
}

// holds reports whether some folder in a cache has a shared library that passes a test. A large cache is taken to.
func (p *prober) holds(cache string, wanted func(file string) bool) bool {
	const maxFolders = 32
	if cache == "" {
		return false
	}
	folders, _ := p.Host.FS.ReadDir(cache)
	return len(folders) > maxFolders || slices.ContainsFunc(folders, func(folder fs.DirEntry) bool {
		files, _ := p.Host.FS.ReadDir(filepath.Join(cache, folder.Name()))
		return slices.ContainsFunc(files, func(file fs.DirEntry) bool {
			return strings.HasSuffix(file.Name(), ".so") && wanted(filepath.Join(cache, folder.Name(), file.Name()))
		})
	})
}
