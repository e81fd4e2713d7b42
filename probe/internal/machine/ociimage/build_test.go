//go:build unix

package ociimage

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/klauspost/compress/gzip"

	"envcheck/probe/env"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// tarOf takes "folder/", "link -> target", "hard => target" and "file=content".
func tarOf(members ...string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, member := range members {
		name, body, _ := strings.Cut(member, "=")
		h := &tar.Header{Name: name, Mode: 0o755, Size: int64(len(body))}
		for arrow, kind := range map[string]byte{" -> ": tar.TypeSymlink, " => ": tar.TypeLink} {
			if name, target, ok := strings.Cut(member, arrow); ok && len(member) < 200 {
				h, body = &tar.Header{Name: name, Linkname: target, Typeflag: kind}, ""
			}
		}
		check(w.WriteHeader(h))
		must(io.WriteString(w, body))
	}
	check(w.Close())
	return out.Bytes()
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write(data))
	check(w.Close())
	return out.Bytes()
}

func imageOf(arch string, layer []byte, options ...tarball.LayerOption) v1.Image {
	config := v1.Config{Env: []string{"PATH=/env/bin", "A=b=c"}, WorkingDir: "/app"}
	base := must(mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: arch, Config: config}))
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(layer)), nil }
	return must(mutate.AppendLayers(base, must(tarball.LayerFromOpener(open, options...))))
}

func indexOf(arches ...string) v1.ImageIndex {
	var index v1.ImageIndex = empty.Index
	for _, arch := range arches {
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add: imageOf(arch, tarOf("arch="+arch)), Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}},
		})
	}
	return index
}

// dockerArchive is what docker save long wrote: plain layers, and the manifest last.
func dockerArchive(layers ...[]byte) []byte {
	var members, names, digests []string
	for i, layer := range layers {
		name := string(rune('a'+i)) + "/layer.tar"
		digest, _, err := v1.SHA256(bytes.NewReader(layer))
		check(err)
		members, names, digests = append(members, name+"="+string(layer)), append(names, name), append(digests, digest.String())
	}
	return tarOf(append(members,
		`config.json={"config":{"Env":["PATH=/env/bin","A=b=c"],"WorkingDir":"/app"},"rootfs":{"diff_ids":["`+strings.Join(digests, `","`)+`"]}}`,
		`manifest.json=[{"Config":"config.json","Layers":["`+strings.Join(names, `","`)+`"]}]`)...)
}

func layoutOf(t *testing.T, image v1.Image) string {
	dir := t.TempDir()
	check(must(layout.Write(dir, empty.Index)).AppendImage(image))
	return dir
}

func packed(dir string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	check(w.AddFS(os.DirFS(dir)))
	check(w.Close())
	return out.Bytes()
}

func saved(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "image")
	check(os.WriteFile(path, data, 0o600))
	return path
}

func opened(t *testing.T, reference, arch string) *Image {
	t.Helper()
	image, err := Open(t.Context(), reference, env.Platform{Arch: arch}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(image.Close)
	return image
}

func wantRefusal(t *testing.T, reference, arch, cause string) {
	t.Helper()
	if _, err := Open(t.Context(), reference, env.Platform{Arch: arch}, nil); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q", err, cause)
	}
}

// wantFiles takes "" for a file that must not open.
func wantFiles(t *testing.T, image *Image, files map[string]string) {
	t.Helper()
	for name, want := range files {
		if got, err := image.Host.ReadHead(name, 1<<30); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %.40q, %v; want %.40q", name, got, err, want)
		}
	}
}
