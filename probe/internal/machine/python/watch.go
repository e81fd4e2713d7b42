package python

import (
	"sync"

	"envcheck/internal/dataset"
	"envcheck/probe/internal/pkgname"
)

// watchList is data/probe/python.toml, which explains the fields.
type watchList struct {
	Module map[string]module
}

type module struct{ Folder, File, Version, CUDA, ROCm string }

var watch = sync.OnceValue(func() watchList {
	var list watchList
	dataset.Decode("probe/python.toml", &list)
	return list
})

// watched reports whether a package matters enough to open its files.
func watched(name string) bool {
	_, isModule := watch().Module[name]
	return isModule || pkgname.Watched(name)
}
