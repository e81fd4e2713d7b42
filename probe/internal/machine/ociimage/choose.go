package ociimage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// source is a place that holds blobs by digest: a layout or a repository.
type source interface {
	has(v1.Descriptor) bool
	document(d v1.Descriptor, into any) error
	layer(v1.Descriptor) blob
}

// candidate is one of the images in an archive or an index.
type candidate struct {
	id, name, platform string
	load               func() (manifest, error)
}

// choose returns the image for the platform among manifests and the indexes nested in them.
func (r *reader) choose(s source, listed []v1.Descriptor) (manifest, error) {
	var candidates []candidate
	for i := 0; i < len(listed); i++ {
		if len(listed) > maxManifests {
			return manifest{}, errTooManyManifests
		}
		d := listed[i]
		if d.MediaType.IsIndex() {
			var index v1.IndexManifest
			if err := s.document(d, &index); err != nil {
				return manifest{}, err
			}
			listed = append(listed, index.Manifests...)
			continue
		}
		// Attestations have the platform "unknown", and docker save lists platforms that it leaves out.
		if d.Platform != nil && (d.Platform.OS == "unknown" || len(listed) > 1 && !s.has(d)) || d.ArtifactType != "" && !strings.Contains(d.ArtifactType, "image.") {
			continue
		}
		c := candidate{id: d.Digest.String(), name: d.Annotations["org.opencontainers.image.ref.name"]}
		c.load = func() (manifest, error) { return load(s, d) }
		if d.Platform != nil {
			c.platform = d.Platform.OS + "/" + d.Platform.Architecture
			if d.Platform.Variant != "" {
				c.id = c.platform // variants of one processor hold the same software
			}
		} else {
			m, err := c.load()
			if err != nil {
				return manifest{}, err
			}
			c.platform, c.load = platformOf(m.config), func() (manifest, error) { return m, nil }
		}
		candidates = append(candidates, c)
	}
	return r.pick(candidates)
}

func load(s source, d v1.Descriptor) (manifest, error) {
	var listed v1.Manifest
	if err := s.document(d, &listed); err != nil {
		return manifest{}, err
	}
	if !listed.Config.MediaType.IsConfig() {
		return manifest{}, fmt.Errorf("not a container image: its configuration has the type %q", listed.Config.MediaType)
	}
	if len(listed.Layers) > maxLayers {
		return manifest{}, errTooManyLayers
	}
	m, room := manifest{config: &v1.ConfigFile{}}, int64(maxExpanded)
	for _, layer := range listed.Layers {
		if room -= max(layer.Size, 0); room < 0 {
			return manifest{}, errTooLarge
		}
		m.layers = append(m.layers, s.layer(layer))
	}
	return m, s.document(listed.Config, m.config)
}

const defaultOS, defaultArch = "linux", "amd64"

func platformOf(config *v1.ConfigFile) string {
	return cmp.Or(config.OS, defaultOS) + "/" + cmp.Or(config.Architecture, defaultArch)
}

// pick takes the platform that was asked for, else the only one, else the default.
func (r *reader) pick(candidates []candidate) (manifest, error) {
	if len(candidates) == 0 {
		return manifest{}, errors.New("it lists no image whose manifest is there")
	}
	var platforms, names []string
	for _, c := range candidates {
		platforms = append(platforms, c.platform)
	}
	platforms = slices.Compact(slices.Sorted(slices.Values(platforms)))
	onlyOS, onlyArch := defaultOS, defaultArch
	if len(platforms) == 1 {
		onlyOS, onlyArch, _ = strings.Cut(platforms[0], "/")
	}
	wanted := cmp.Or(r.platform.OS, onlyOS) + "/" + cmp.Or(r.platform.Arch, onlyArch)
	seen := map[string]bool{}
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
		if c.platform != wanted || seen[c.id] {
			return true
		}
		seen[c.id], names = true, append(names, cmp.Or(c.name, c.id))
		return false
	})
	switch {
	case len(candidates) == 0:
		return manifest{}, fmt.Errorf("no image for the platform %s; it has %s (--platform chooses)", wanted, strings.Join(platforms, ", "))
	case len(candidates) > 1:
		return manifest{}, fmt.Errorf("it holds %d images (%s); save one alone", len(names), strings.Join(names, ", "))
	case !strings.HasPrefix(wanted, defaultOS+"/"):
		return manifest{}, fmt.Errorf("it is an image for %s, and only Linux images can be checked", wanted)
	case len(platforms) > 1 && r.platform.Arch == "":
		r.image.Remarks = append(r.image.Remarks, fmt.Sprintf("Checked %s of %s; --platform chooses another.", wanted, strings.Join(platforms, ", ")))
	}
	return candidates[0].load()
}
