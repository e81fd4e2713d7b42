package python

import (
	"sync"

	"github.com/BurntSushi/toml"

	"envcheck/data"
	"envcheck/probe/internal/names"
)

// watchList is data/probe/python.toml, which explains the fields.
type watchList struct {
	Module map[string]module
}

type module struct{ Folder, File, Version, CUDA, ROCm string }

var watch = sync.OnceValue(func() watchList {
	var list watchList
	if _, err := toml.DecodeFS(data.Files, "probe/python.toml", &list); err != nil {
		panic(err) // embedded, and decoded by every test
	}
	return list
})

// watched reports whether a package matters enough to open its files.
func watched(name string) bool {
	_, isModule := watch().Module[name]
	return isModule || names.Watched(name)
}
