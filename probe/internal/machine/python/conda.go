package python

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/pkgname"
	"envcheck/probe/internal/pkgspec"
)

const (
	condaMeta = "conda-meta"
	// largestRecord bounds the rare reading of a whole record, which lists each file of its package twice.
	largestRecord = 32 << 20
)

// record is a file in conda-meta, whose name is name-version-build.json.
type record struct {
	name, version, build, path string
	content                    []byte // nil until recordLists needs it
}

// condaRecords lists a prefix's conda packages by their PyPI names.
func (p *prober) condaRecords(prefix string) map[string]*record {
	if prefix == "" {
		return nil
	}
	dir := filepath.Join(prefix, condaMeta)
	entries, err := p.FS.ReadDir(dir)
	if err != nil && !absent(err) {
		p.report("", dir, err)
	}
	records := map[string]*record{}
	for _, entry := range entries {
		stem, isJSON := strings.CutSuffix(entry.Name(), ".json")
		parts := strings.Split(stem, "-")
		if !isJSON || len(parts) < 3 || strings.HasPrefix(stem, ".") {
			continue
		}
		last := len(parts) - 1
		r := &record{
			name:    pkgname.Package(strings.Join(parts[:last-1], "-")),
			version: parts[last-1],
			build:   parts[last],
			path:    filepath.Join(dir, entry.Name()),
		}
		if _, isModule := watch().Module[r.name]; isModule && !version.IsPEP440(r.version) {
			p.report(r.name, r.path, malformed(r.version))
			continue
		}
		// An interrupted update leaves the old record behind.
		if other := records[r.name]; r.name != "" && (other == nil || version.ComparePEP440(r.version, other.version) > 0) {
			records[r.name] = r
		}
	}
	return records
}

func (p *prober) condaPackage(r *record) env.Package {
	pkg := env.Package{
		Name: r.name, Installer: env.Conda, Build: r.build,
		Origin: env.Origin{Source: r.path, Basis: env.Installed},
	}
	pkg.Version, pkg.Local, _ = strings.Cut(r.version, "+")
	if watched(r.name) {
		channel, err := p.channel(r)
		if err != nil {
			p.report(r.name, r.path, err)
		}
		pkg.Channel, _ = pkgspec.Channel(channel)
	}
	return pkg
}

// channel reads a record only as far as its channel, which comes before the megabytes of file names.
func (p *prober) channel(r *record) (string, error) {
	file, err := p.FS.Open(r.path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	decoder := json.NewDecoder(io.LimitReader(file, largestRecord))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return "", errors.New("not a JSON object")
	}
	var url string
	for decoder.More() {
		key, err := decoder.Token()
		var value json.RawMessage
		if err == nil {
			err = decoder.Decode(&value)
		}
		if err != nil {
			return "", fmt.Errorf("damaged JSON: %w", err)
		}
		var text string
		if (key != "channel" && key != "url") || json.Unmarshal(value, &text) != nil {
			continue
		}
		if key == "url" {
			url = text[:max(0, strings.LastIndex(text, "/"))]
		} else if text != "" && text != "<unknown>" {
			return text, nil
		}
	}
	return url, nil
}

// recordLists reports whether a record mentions text. It reads the whole file, so it is for doubtful cases only.
func (p *prober) recordLists(r *record, text string) bool {
	if r.content == nil {
		r.content, _ = p.ReadHead(r.path, largestRecord) // condaPackage reports a record that cannot be read
	}
	return bytes.Contains(r.content, []byte(text))
}

// owns reports whether conda, not pip, wrote this metadata. Versions alone cannot tell: pip may reinstall the same
// one, and a conda build may call itself by another.
func (p *prober) owns(r *record, d *dist) bool {
	sameVersion := version.ComparePEP440(d.Version, r.version) == 0
	if sameVersion && !watched(r.name) {
		return true
	}
	listed := func() bool { return p.recordLists(r, "/"+filepath.Base(d.Source)) }
	switch installer := p.installer(d); strings.TrimSpace(installer) {
	case "conda": // but perhaps through another record: python-flatbuffers, not the library flatbuffers
		return sameVersion || p.isPythonPackage(r)
	case "":
		return sameVersion || listed()
	default:
		// Some conda packages keep the INSTALLER that pip wrote at build time. Then the record has its checksum.
		sum := sha256.Sum256([]byte(installer))
		return listed() && p.recordLists(r, hex.EncodeToString(sum[:]))
	}
}

// hasRelease reports whether conda may have installed a dist under another name.
func hasRelease(records map[string]*record, d *dist) bool {
	for _, r := range records {
		if r.version == d.Version {
			return true
		}
	}
	return false
}

// isPythonPackage tells a package that can be imported from a library or tool that only shares its name.
func (p *prober) isPythonPackage(r *record) bool {
	return strings.Contains(r.build, "py") || p.recordLists(r, "site-packages/")
}
