package smoke

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/python"
)

// Fence keeps a job's own code out of the child. The harness reads it.
type Fence struct {
	// Own maps the real path of each folder that may hold the job's code to the modules that are installed in it.
	Own map[string][]string
	// First holds the folders of PYTHONPATH that have installed packages. The harness puts them on the search path itself.
	First []string
}

// NewFence returns the Fence for a job that runs a script, or with "" a module or a line of code.
func NewFence(h *host.Host, py python.Result, catalog *python.Catalog, script string) *Fence {
	resolve := func(name string) string {
		resolved, _ := h.FS.Resolve(h.Abs(name)) // what is not there holds no code
		return resolved
	}
	var pythons []string
	for _, folder := range append([]string{py.Standard}, py.Sites...) {
		if folder != "" {
			pythons = append(pythons, resolve(folder))
		}
	}
	roots := []string{resolve(h.Dir)}
	if script = resolve(script); script != roots[0] && script != "" {
		roots = append(roots, script, filepath.Dir(script)) // the script may be a folder
	}
	for _, root := range roots {
		if project := projectOf(h, root); project != "" {
			roots = append(roots, project)
		}
	}
	folders := slices.Clone(roots)
	for _, entry := range h.List("PYTHONPATH") {
		folders = append(folders, resolve(entry))
	}
	for _, folder := range py.SearchPath { // an editable install of the project
		if folder = resolve(folder); within(folder, roots) {
			folders = append(folders, folder)
		}
	}
	f := &Fence{Own: map[string][]string{}, First: []string{}}
	for _, folder := range folders {
		if folder != "" && !within(folder, pythons) {
			f.Own[folder] = []string{}
		}
	}
	for _, d := range catalog.All {
		if folder := resolve(d.Folder); f.Own[folder] != nil && isInstall(d) {
			f.Own[folder] = append(append(f.Own[folder], d.Modules()...), strings.ReplaceAll(d.Name, "-", "_"))
		}
	}
	for _, entry := range h.List("PYTHONPATH") {
		if folder := resolve(entry); len(f.Own[folder]) > 0 || within(folder, pythons) {
			f.First = append(f.First, folder)
		}
	}
	return f
}

// isInstall tells an installed package from the metadata that a build leaves beside a project's source.
func isInstall(d *python.Distribution) bool {
	return strings.HasSuffix(d.Path, ".dist-info") || strings.HasSuffix(d.Folder, "-packages") || strings.HasSuffix(d.Folder, ".egg")
}

// projectOf returns the nearest folder, from one upwards, that can be installed, or "".
func projectOf(h *host.Host, folder string) string {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if h.IsFile(filepath.Join(folder, "pyproject.toml")) || h.IsFile(filepath.Join(folder, "setup.py")) {
			return folder
		}
	}
	return ""
}

func within(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		rel, err := filepath.Rel(folder, name)
		return err == nil && folder != "" && filepath.IsLocal(rel)
	})
}

// host returns h with no search path of the user's: Python would import from it before the harness runs.
func (*Fence) host(h *host.Host) *host.Host {
	child := *h
	child.Vars = maps.Clone(h.Vars)
	delete(child.Vars, "PYTHONPATH")
	child.Vars["PYTHONSAFEPATH"], child.Vars["PYTHONDONTWRITEBYTECODE"] = "1", "1"
	return &child
}
