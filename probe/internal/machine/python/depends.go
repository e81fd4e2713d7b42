package python

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/pkgspec"
)

func isRecord(p env.Package) bool { return p.Installer == env.Conda && p.Build != "" }

// condaRecord returns the record of a package that conda installed here. The path is "" where it cannot be told.
func (in *installed) condaRecord(name string) (path string, fromConda bool) {
	copies := in.inUse[name]
	if len(copies) == 0 || copies[0].Installer != env.Conda {
		return "", false
	}
	if isRecord(copies[0]) {
		return in.records[name], true
	}
	for _, p := range in.Packages { // under another name, as matplotlib-base holds matplotlib
		if isRecord(p) && p.Version == copies[0].Version && strings.Contains(p.Name, name) {
			return in.records[p.Name], true
		}
	}
	return "", len(in.records) > 0
}

// condaDepends returns what a conda package needs. Its recipe overrules the metadata, which was written for the wheel;
// the metadata tells the Python packages from the libraries, which are the loader's business.
func (in *installed) condaDepends(record string, metadata []pkgspec.Requirement, hasMetadata bool) []pkgspec.Requirement {
	var requirements []pkgspec.Requirement
	for _, spec := range in.readDepends(record) {
		words := strings.Fields(spec) // name, version, build
		if len(words) == 0 || strings.HasPrefix(spec, "_") {
			continue
		}
		r, err := pkgspec.CondaMatch(strings.Join(words[:min(2, len(words))], " "))
		if err != nil || r.Name == "python" {
			continue
		}
		isImported := slices.ContainsFunc(in.inUse[r.Name], func(p env.Package) bool { return p.Path != "" })
		hasLibrary := slices.ContainsFunc(in.inUse[r.Name], func(p env.Package) bool { return p.Path == "" })
		if !hasRequirement(metadata, r.Name) && (hasLibrary || hasMetadata && !isImported) {
			continue
		}
		if r.Installer = env.Conda; r.Version != "" {
			r.Range = "==" + r.Version
		}
		requirements = append(requirements, r)
	}
	return requirements
}

// readDepends reads a record only as far as its depends, which come before the megabytes of file names.
func (in *installed) readDepends(record string) (depends []string) {
	file, err := in.h.FS.Open(record)
	if err != nil {
		return nil // Probe reports a record that matters and cannot be read
	}
	defer file.Close()
	decoder := json.NewDecoder(io.LimitReader(file, largestRecord))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		key, err := decoder.Token()
		var value json.RawMessage
		if err != nil || decoder.Decode(&value) != nil {
			return nil
		}
		if key == "depends" && json.Unmarshal(value, &depends) == nil {
			return depends
		}
	}
	return nil
}

// isUninstalled reports whether pip has removed a package and left conda's record of it.
func (in *installed) isUninstalled(p env.Package) bool {
	if p.Path != "" || !isRecord(p) || in.Find(p.Name) != nil {
		return false
	}
	content, _ := in.h.ReadHead(in.records[p.Name], largestRecord) // no record, no claim
	metadata := "site-packages/" + strings.ReplaceAll(p.Name, "-", "_") + "-"
	return bytes.Contains(bytes.ToLower(content), []byte(metadata))
}
