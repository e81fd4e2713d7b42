package python

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/secrets"
)

// directURL is direct_url.json, which an installer writes for whatever did not come from an index.
type directURL struct {
	URL string `json:"url"`
	Dir *struct {
		Editable bool `json:"editable"`
	} `json:"dir_info"`
	VCS *struct{} `json:"vcs_info"`
}

// readOrigin finds out who installed a dist that no conda record owns, and from where.
func (p *prober) readOrigin(d *dist) {
	if filepath.Ext(d.Source) != distInfo {
		return
	}
	installer := strings.TrimSpace(p.installer(d))
	d.UV = installer == "uv"
	if installer == "conda" {
		d.Installer = env.Conda // its direct_url.json names only the folder that it was built in
		return
	}
	content, err := p.text(filepath.Join(d.Source, "direct_url.json"))
	var direct directURL
	if err != nil || json.Unmarshal([]byte(content), &direct) != nil {
		return
	}
	address, err := url.Parse(direct.URL)
	if err != nil {
		return
	}
	switch {
	case direct.Dir != nil && direct.Dir.Editable:
		d.FromSource, d.editable = true, true
		d.project = address.Path
		if filepath.VolumeName(strings.TrimPrefix(d.project, "/")) != "" { // file:///C:/…
			d.project = d.project[1:]
		}
	case direct.Dir != nil || direct.VCS != nil || !strings.HasSuffix(address.Path, ".whl"):
		d.FromSource = true
	case address.Host != "":
		d.Indexes = []string{secrets.PublicURL(direct.URL)}
	}
}

// moduleDir returns the folder that importing a dist's module leads to, or "".
func (p *prober) moduleDir(f folder, m module, dists []*dist) string {
	if f.has(m.Folder) {
		dir := filepath.Join(f.path, m.Folder)
		// An uninstall may leave the folder with only caches in it, and Python prefers any real package to that.
		for _, file := range []string{"__init__.py", m.File} {
			if _, err := p.FS.Stat(filepath.Join(dir, file)); !absent(err) {
				return dir
			}
		}
	}
	for _, d := range dists {
		if !d.editable {
			continue
		}
		if dir := p.finderTarget(f, d, m); dir != "" {
			d.hooked = true
			return dir
		}
		for _, layout := range []string{"", "src"} {
			if dir := filepath.Join(d.project, layout, m.Folder); d.project != "" && p.IsDir(dir) {
				return dir
			}
		}
	}
	return ""
}

// finderTarget reads where setuptools' import hook for an editable install sends a module.
func (p *prober) finderTarget(f folder, d *dist, m module) string {
	stem := strings.TrimSuffix(filepath.Base(d.Source), distInfo)
	finder := "__editable___" + strings.NewReplacer("-", "_", ".", "_", "+", "_").Replace(stem) + "_finder.py"
	if !f.has(finder) {
		return ""
	}
	content, _ := p.text(filepath.Join(f.path, finder)) // without it the project's usual layouts are tried
	_, rest, _ := strings.Cut(content, "'"+m.Folder+"': '")
	dir, _, _ := strings.Cut(rest, "'")
	return strings.ReplaceAll(dir, `\\`, `\`)
}
