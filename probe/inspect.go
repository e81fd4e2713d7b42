package probe

import (
	"context"
	"slices"
	"sync"

	"envcheck/internal/parallel"
	"envcheck/probe/env"
	"envcheck/probe/internal/binfmt/fatbin"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/binaries"
	"envcheck/probe/internal/machine/loader"
	"envcheck/probe/internal/machine/python"
)

// inspection is what the compiled files of a Python's packages say.
type inspection struct {
	libraries []env.Library
	imports   []env.Import
	problems  []env.Problem
}

func inspect(ctx context.Context, h *host.Host, software python.Result) inspection {
	found := sync.OnceValue(func() []binaries.Binary { return binaries.Find(ctx, h, software.SearchPath, software.Packages) })
	var result inspection
	var reading sync.WaitGroup
	reading.Go(func() { result.libraries = readLibraries(ctx, h, found()) })
	result.imports, result.problems = loader.Imports(ctx, h, software, found)
	reading.Wait()
	return result
}

// readLibraries describes the files that hold kernels or are damaged.
func readLibraries(ctx context.Context, h *host.Host, found []binaries.Binary) []env.Library {
	libraries := make([]env.Library, len(found))
	parallel.Each(ctx, len(found), func(i int) {
		b := found[i]
		library := env.Library{Path: b.Rel, Package: b.Package, Origin: env.Origin{Source: b.Path, Basis: env.Probed}}
		if b.HasKernels {
			library.KernelSets, b.Err = readKernels(h, b.Path)
		}
		if b.Err != nil {
			library.KernelSets, library.Damage = []env.KernelSet{}, b.Err.Error()
		}
		libraries[i] = library
	})
	return slices.DeleteFunc(libraries, func(l env.Library) bool { return len(l.KernelSets) == 0 && l.Damage == "" })
}

func readKernels(h *host.Host, path string) ([]env.KernelSet, error) {
	file, err := h.FS.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return fatbin.Read(file, info.Size())
}
