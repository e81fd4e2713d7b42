package ociimage

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"envcheck/internal/jsonscan"
	"envcheck/probe/internal/host"
)

// store is the files of an OCI layout or of a docker-archive.
type store struct {
	host.FS
	reader *reader
}

func (r *reader) stored(s store) (manifest, error) {
	if _, err := s.Stat("/index.json"); err == nil {
		var index v1.IndexManifest
		if err := s.decode("index.json", "", &index); err != nil {
			return manifest{}, err
		}
		return r.choose(s, index.Manifests)
	}
	if _, err := s.Stat("/manifest.json"); err != nil {
		return manifest{}, errNoImage
	}
	return r.dockerArchive(s)
}

func (r *reader) dockerArchive(s store) (manifest, error) {
	var images []struct {
		Config           string
		RepoTags, Layers []string
	}
	if err := s.decode("manifest.json", "", &images); err != nil {
		return manifest{}, err
	}
	if len(images) > maxManifests {
		return manifest{}, errTooManyManifests
	}
	var candidates []candidate
	for _, image := range images {
		if len(image.Layers) > maxLayers {
			return manifest{}, errTooManyLayers
		}
		var m manifest
		digest := ""
		if hash, err := v1.NewHash("sha256:" + strings.TrimSuffix(strings.TrimPrefix(path.Base(image.Config), "sha256:"), ".json")); err == nil {
			digest = hash.String()
		}
		if err := s.decode(image.Config, digest, &m.config); err != nil {
			return manifest{}, err
		}
		if m.config == nil || len(m.config.RootFS.DiffIDs) != len(image.Layers) {
			return manifest{}, fmt.Errorf("%q and manifest.json list different numbers of layers", image.Config)
		}
		for i, name := range image.Layers {
			b := s.blobAt(name)
			if b.digest = digestInName(name); b.digest == "" {
				b.digest, b.digestsPlain = m.config.RootFS.DiffIDs[i].String(), true
			}
			m.layers = append(m.layers, b)
		}
		candidates = append(candidates, candidate{
			id: image.Config, name: strings.Join(image.RepoTags, " "), platform: platformOf(m.config),
			load: func() (manifest, error) { return m, nil },
		})
	}
	return r.pick(candidates)
}

// digestInName returns the digest of a blob of an OCI layout, and "" for any other file.
func digestInName(name string) string {
	if hex, ok := strings.CutPrefix(clean(name), "/blobs/sha256/"); ok {
		return "sha256:" + hex
	}
	return ""
}

func blobName(d v1.Descriptor) string { return path.Join("blobs", d.Digest.Algorithm, d.Digest.Hex) }

func (s store) has(d v1.Descriptor) bool {
	_, err := s.Stat(clean(blobName(d)))
	return err == nil
}

func (s store) document(d v1.Descriptor, into any) error {
	return s.decode(blobName(d), d.Digest.String(), into)
}

func (s store) layer(d v1.Descriptor) blob {
	b := s.blobAt(blobName(d))
	b.digest = d.Digest.String()
	return b
}

func (s store) blobAt(name string) blob {
	b := blob{name: name, open: func() (io.ReadCloser, error) { return s.open(name) }}
	if stat, err := s.Stat(clean(name)); err == nil {
		if member, ok := stat.(info); ok && member.node.content != nil {
			b.indexed = member.node.content.layer
		}
		if b.indexed == nil {
			b.size = stat.Size()
		}
	}
	return b
}

func (s store) open(name string) (host.File, error) {
	file, err := s.Open(clean(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("it is missing, so the image is cut off or incomplete")
	}
	return file, err
}

func (s store) decode(name, digest string, into any) error {
	file, err := s.open(name)
	if err == nil {
		defer file.Close()
		err = s.reader.decode(file, digest, into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// decode reads a JSON document, which must have the digest if one is given.
func (r *reader) decode(from io.Reader, digest string, into any) error {
	data, err := io.ReadAll(io.LimitReader(from, maxDocument+1))
	if len(data) > maxDocument {
		return errLargeDocument
	}
	if r.decoded += len(data); r.decoded > maxDocuments {
		return fmt.Errorf("more than %d MiB of manifests and configurations, which is the limit", maxDocuments>>20)
	}
	if err == nil && digest != "" {
		err = verify(fmt.Sprintf("sha256:%x", sha256.Sum256(data)), digest)
	}
	if err == nil {
		err = jsonscan.CheckSize(string(data))
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
