package main

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
)

// image checks an OCI layout with one gzip layer, the case in which least can be done side by side.
func (b *bench) image() error {
	folder := b.path("image")
	layer, err := writeImage(folder, b.envcheck, int64(b.imageMB)*1e6)
	if err != nil {
		return err
	}
	return b.compare(row{
		ours:     b.check(fmt.Sprintf("image of %d MB", b.imageMB), "--image", folder, "--gpu", "A100"),
		baseline: command{name: "gzip -t", line: []string{"gzip", "-t", layer}},
		runs:     fewRuns,
	})
}

// writeImage returns the path of the layer.
func writeImage(layout, sample string, size int64) (string, error) {
	blobs := filepath.Join(layout, "blobs", "sha256")
	if err := os.MkdirAll(blobs, 0o700); err != nil {
		return "", err
	}
	file, err := os.Create(filepath.Join(blobs, "layer"))
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	if err := errors.Join(writeLayer(io.MultiWriter(file, hash), sample, size), file.Close()); err != nil {
		return "", err
	}
	type object = map[string]any
	describe := func(kind string, digest []byte) object {
		return object{"mediaType": "application/vnd.oci.image." + kind, "digest": fmt.Sprintf("sha256:%x", digest)}
	}
	store := func(kind string, document object) object {
		data, marshalErr := json.Marshal(document)
		digest := sha256.Sum256(data)
		err = errors.Join(err, marshalErr, os.WriteFile(filepath.Join(blobs, fmt.Sprintf("%x", digest)), data, 0o600))
		return describe(kind, digest[:])
	}
	config := store("config.v1+json", object{"os": "linux", "architecture": "amd64"})
	manifest := store("manifest.v1+json", object{"config": config, "layers": []object{describe("layer.v1.tar+gzip", hash.Sum(nil))}})
	index, marshalErr := json.Marshal(object{"manifests": []object{manifest}})
	layer := filepath.Join(blobs, fmt.Sprintf("%x", hash.Sum(nil)))
	return layer, errors.Join(err, marshalErr, os.WriteFile(filepath.Join(layout, "index.json"), index, 0o600), os.Rename(file.Name(), layer))
}

// writeLayer fills a layer as a training image is: nine tenths libraries, copies of sample, and the rest small sources.
// All of it is of the kinds that envcheck has to keep.
func writeLayer(to io.Writer, sample string, size int64) error {
	library, err := os.ReadFile(sample)
	if err != nil {
		return err
	}
	source := bytes.Repeat([]byte("import torch\n"), 400)
	compressed := gzip.NewWriter(to)
	archive := tar.NewWriter(compressed)
	add := func(name string, content []byte) {
		size -= int64(len(content))
		err = errors.Join(err, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o755}))
		_, writeErr := archive.Write(content)
		err = errors.Join(err, writeErr)
	}
	const site = "opt/conda/lib/python3.11/site-packages/"
	add("opt/conda/bin/python", library)
	add("opt/conda/lib/python3.11/os.py", source)
	add(site+"torch-2.5.1+cu124.dist-info/METADATA", []byte("Name: torch\nVersion: 2.5.1+cu124\n"))
	for i := 0; size > 0 && err == nil; i++ {
		add(fmt.Sprintf("%spackage%d/native.so", site, i), library)
		for j := range len(library) / 9 / len(source) {
			add(fmt.Sprintf("%spackage%d/module%d.py", site, i, j), source)
		}
	}
	return errors.Join(err, archive.Close(), compressed.Close())
}
