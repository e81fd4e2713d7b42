// Package binaries finds the compiled files of the frameworks and of the CUDA extensions on Python's search path.
//
// An environment may hold 100,000 files on a network disk, so it walks no tree that a RECORD lists, and of an unknown
// package it opens only the largest few libraries.
package binaries

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"

	"envcheck/internal/parallel"
	"envcheck/probe/env"
	"envcheck/probe/internal/binfmt/elfile"
	"envcheck/probe/internal/binfmt/fatbin"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/pkgname"
)

// Binary is a shared library.
type Binary struct {
	// Path is absolute, with links left in place. Rel is below the folder on the search path, with slashes.
	Path, Rel string
	// Package is empty for a module at the top of a folder that no package lists.
	Package    string
	HasKernels bool
	// Err says why the file cannot be read as ELF.
	Err error

	size      int64 // 0 where it is not known
	extension bool  // it holds kernels, or links to a framework or to CUDA
}

const (
	// sampled is how many of a package's libraries decide whether it is an extension; opened is the most that are listed.
	sampled, opened = 3, 48
)

// Find returns the libraries of every framework and extension that would be imported, sorted by package and path.
// NVIDIA's own libraries and files that are gone are left out.
func Find(ctx context.Context, h *host.Host, searchPath []string, packages []env.Package) []Binary {
	installs, loose := listInstalls(h, searchPath, packages)
	found := make([][]Binary, len(installs))
	parallel.Each(ctx, len(installs), func(i int) {
		in := installs[i]
		in.libraries = in.list(h)
		found[i] = examine(h, in.libraries, pkgname.Binaries().Frameworks.Match(in.Name))
	})
	owned := map[string]bool{}
	for _, in := range installs {
		for _, b := range in.libraries {
			owned[b.Path] = true
		}
	}
	loose = slices.DeleteFunc(loose, func(b Binary) bool { return owned[b.Path] })
	alone := make([][]Binary, len(loose))
	parallel.Each(ctx, len(loose), func(i int) { alone[i] = examine(h, loose[i:i+1], false) })

	all := slices.Concat(append(found, alone...)...)
	slices.SortFunc(all, func(a, b Binary) int { return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Rel, b.Rel)) })
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(b Binary) bool {
		repeated := seen[b.Path]
		seen[b.Path] = true
		return repeated
	})
}

// examine returns the libraries of a framework or an extension, and nil for any other package.
func examine(h *host.Host, libraries []Binary, counts bool) []Binary {
	slices.SortStableFunc(libraries, func(a, b Binary) int { return cmp.Compare(b.size, a.size) })
	var found []Binary
	for i, b := range libraries {
		// A list with no sizes has no largest few.
		if i >= opened || i >= sampled && !counts && b.size > 0 {
			break
		}
		if b.open(h, !counts) {
			found, counts = append(found, b), counts || b.extension || b.Err != nil && pkgname.Watched(b.Package)
		}
	}
	if !counts {
		return nil
	}
	return found
}

// open looks at the file's headers, and reports whether it is meant to be an ELF file.
func (b *Binary) open(h *host.Host, readLinks bool) bool {
	file, err := h.FS.Open(b.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	elf, err := elfile.Open(file, info.Size())
	if err != nil {
		b.Err = err
		return startsAsELF(file)
	}
	b.HasKernels, b.Err = fatbin.Present(elf)
	b.extension = b.HasKernels
	if readLinks && !b.extension {
		object, err := elf.Dynamic()
		b.extension = err == nil && slices.ContainsFunc(object.Needed, pkgname.Binaries().Links.Match)
	}
	return true
}

// startsAsELF tells a damaged or empty library from a linker script or another system's library.
func startsAsELF(file io.ReaderAt) bool {
	start := make([]byte, len(elfile.Magic))
	n, _ := file.ReadAt(start, 0)
	return string(start[:n]) == elfile.Magic[:n]
}

func below(folder, rel, pkg string, size int64) Binary {
	return Binary{Path: filepath.Join(folder, filepath.FromSlash(rel)), Rel: rel, Package: pkg, size: size}
}
