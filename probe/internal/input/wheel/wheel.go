// Package wheel reads a wheel in place: its name and version, and the kernels of its libraries.
package wheel

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"envcheck/internal/parallel"
	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/binfmt/elfile"
	"envcheck/probe/internal/binfmt/fatbin"
	"envcheck/probe/internal/pkgname"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/secrets"
)

// Magic begins every zip file that has a member.
const Magic = "PK\x03\x04"

const (
	// The libraries may expand to maxExpandedGiB, and beyond freeExpansion to maxRatio times the size of the wheel.
	maxExpandedGiB, maxRatio, freeExpansion = 16, 50, 64 << 20
	// maxListMiB bounds the list of members, which takes several times its size in memory.
	maxListMiB = 32
	headerSize = 64 << 10
)

// Read returns the package in a wheel, with its libraries. The name is the source of each fact.
func Read(name string, r io.ReaderAt, size int64) (env.Environment, error) {
	archive, err := open(r, size)
	if err != nil {
		return env.Environment{}, err
	}
	e, err := describe(archive, env.Origin{Source: name, Basis: env.Observed})
	if err != nil {
		return env.Environment{}, err
	}
	pkg := e.Packages[0]
	members := slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool {
		return !pkgname.IsOwnLibrary(f.Name) || pkgname.IsVendorPackage(pkg.Name)
	})
	if err := checkExpansion(members, size); err != nil {
		return env.Environment{}, err
	}
	sets, errs := make([][]env.KernelSet, len(members)), make([]error, len(members))
	var failed atomic.Pointer[int]
	parallel.Each(context.Background(), len(members), func(i int) {
		if other := failed.Load(); other != nil && *other < i {
			return // only the first fault is told
		}
		if sets[i], errs[i] = kernels(members[i]); errs[i] != nil {
			failed.Store(&i)
		}
	})
	for i, f := range members {
		if errs[i] != nil {
			return env.Environment{}, fmt.Errorf("%s: %w", secrets.Excerpt(f.Name), errs[i])
		}
		if len(sets[i]) > 0 {
			e.Libraries = append(e.Libraries, env.Library{Path: f.Name, Package: pkg.Name, Given: true, KernelSets: sets[i], Origin: pkg.Origin})
		}
	}
	return e, nil
}

var errLongList = fmt.Errorf("its list of files is larger than %d MiB, which is the limit", maxListMiB)

// rationed is a file of which only so much may be read until it is listed.
type rationed struct {
	io.ReaderAt
	read   int
	listed bool
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if !r.listed {
		if r.read += len(p); r.read > maxListMiB<<20 {
			return 0, errLongList
		}
	}
	return r.ReaderAt.ReadAt(p, offset)
}

func open(r io.ReaderAt, size int64) (*zip.Reader, error) {
	file := &rationed{ReaderAt: r}
	archive, err := zip.NewReader(file, size)
	file.listed = true
	if errors.Is(err, errLongList) {
		return nil, err
	} else if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked
		return nil, fmt.Errorf("it is a cut-off or damaged zip file: %w", err)
	}
	return archive, nil
}

func checkExpansion(members []*zip.File, size int64) error {
	room := uint64(min(maxExpandedGiB<<30, max(freeExpansion, size*maxRatio)))
	for _, f := range members {
		if f.UncompressedSize64 > room {
			return fmt.Errorf("its libraries expand to more than %d GiB or %d times its size, which is the limit", maxExpandedGiB, maxRatio)
		}
		room -= f.UncompressedSize64
	}
	return nil
}

func kernels(f *zip.File) ([]env.KernelSet, error) {
	if f.UncompressedSize64 == 0 {
		return nil, errors.New("the library is empty")
	}
	m := &member{file: f}
	sets, err := fatbin.Read(m, int64(f.UncompressedSize64))
	if errors.Is(err, elfile.ErrNotELF) { // a linker script, or a library for macOS
		err = nil
	}
	return sets, cmp.Or(m.err, err)
}

// describe reads the wheel's own metadata, since its file may have been renamed.
func describe(archive *zip.Reader, origin env.Origin) (env.Environment, error) {
	i := slices.IndexFunc(archive.File, func(f *zip.File) bool {
		matches, _ := path.Match("*.dist-info/METADATA", f.Name)
		return matches
	})
	if i < 0 {
		return env.Environment{}, errors.New("it is a zip file, but no wheel: it has no .dist-info/METADATA")
	}
	metadata, err := headers(archive.File[i])
	if err != nil {
		return env.Environment{}, err
	}
	if !pkgspec.IsName(metadata["name"]) || !version.IsExact(metadata["version"]) {
		return env.Environment{}, errors.New("its METADATA gives no valid name and version")
	}
	pkg := pkgspec.Pinned(metadata["name"], metadata["version"])
	pkg.Installer, pkg.Origin = env.Pip, origin
	e := env.Environment{Packages: []env.Package{pkg}}

	tagFile := path.Join(path.Dir(archive.File[i].Name), "WHEEL")
	if i = slices.IndexFunc(archive.File, func(f *zip.File) bool { return f.Name == tagFile }); i < 0 {
		return e, nil
	}
	tags, err := headers(archive.File[i])
	if platform := pkgspec.WheelPlatform(tags["tag"][strings.LastIndex(tags["tag"], "-")+1:]); platform.OS != "" {
		platform.Origin = origin
		e.Platform = &platform
	}
	return e, err
}

// headers returns the first value of each `Key: value` line at the top of a member, by its key in lower case.
func headers(f *zip.File) (map[string]string, error) {
	var content []byte
	r, err := f.Open()
	if err == nil {
		defer r.Close()
		content, err = io.ReadAll(io.LimitReader(r, headerSize))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path.Base(f.Name), err)
	}
	values := map[string]string{}
	for line := range strings.Lines(string(content)) {
		key, value, _ := strings.Cut(line, ":")
		if key = strings.ToLower(key); values[key] == "" {
			values[key] = strings.TrimSpace(value)
		}
	}
	return values, nil
}
