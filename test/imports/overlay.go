package main

import (
	"os"
	"path"
	"path/filepath"
	"slices"
)

// overlay lays folders of packages over a base's, with links. A folder that packages share, such as a namespace, is merged.
type overlay struct {
	base   string
	others []string
	// removed and kept hold the base's files, and their folders, by whether their package stays.
	removed, kept map[string]bool
}

// notModules lie beside the modules of a package that was installed alone.
var notModules = []string{"__pycache__", "bin", "conda-meta"}

func (v overlay) note(file string, removed bool) {
	set := v.kept
	if removed {
		set = v.removed
	}
	for ; file != "." && !set[file]; file = path.Dir(file) {
		set[file] = true
	}
}

func (v overlay) link(into, folder string) error {
	if err := os.MkdirAll(filepath.Join(into, folder), 0o755); err != nil {
		return err
	}
	holders := map[string][]string{}
	for _, source := range append([]string{v.base}, v.others...) {
		entries, err := os.ReadDir(filepath.Join(source, folder))
		if err != nil && (folder == "." || !os.IsNotExist(err)) {
			return err
		}
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if gone := source == v.base && v.removed[name] && !v.kept[name]; !gone && !slices.Contains(notModules, name) {
				holders[name] = append(holders[name], source)
			}
		}
	}
	for name, sources := range holders {
		last := sources[len(sources)-1]
		target := filepath.Join(last, name)
		info, err := os.Lstat(target)
		switch {
		case err != nil:
		case info.IsDir() && (len(sources) > 1 || last == v.base && v.removed[name]):
			err = v.link(into, name)
		default:
			err = os.Symlink(target, filepath.Join(into, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
