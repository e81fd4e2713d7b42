//go:build unix

package ociimage

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/compression"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"envcheck/probe/internal/host"
	"envcheck/probe/internal/host/hosttest"
)

var library = "\x7fELF" + strings.Repeat("\x00kernels", 400_000)

func TestEveryFormGivesTheSameImage(t *testing.T) {
	layer := tarOf("lib/a.so="+library, "app/note=text")
	image := imageOf("amd64", layer)
	var compressedLayers bytes.Buffer
	check(tarball.Write(must(name.NewTag("example.org/a")), image, &compressedLayers))
	for form, reference := range map[string]string{
		"docker-archive":              saved(t, dockerArchive(layer)),
		"with its transport":          "docker-archive:" + saved(t, dockerArchive(layer)),
		"gzipped":                     saved(t, gzipped(dockerArchive(layer))),
		"with gzipped layers":         saved(t, compressedLayers.Bytes()),
		"gzipped with gzipped layers": saved(t, gzipped(compressedLayers.Bytes())),
		"layout":                      layoutOf(t, image),
		"layout with zstd":            layoutOf(t, imageOf("amd64", layer, tarball.WithCompression(compression.ZStd))),
		"OCI archive":                 saved(t, packed(layoutOf(t, image))),
		"gzipped OCI archive":         saved(t, gzipped(packed(layoutOf(t, image)))),
	} {
		t.Run(form, func(t *testing.T) {
			temporary := t.TempDir()
			t.Setenv("TMPDIR", temporary)
			got := opened(t, reference, "")
			wantFiles(t, got, map[string]string{"/lib/a.so": library, "note": "text"})
			if want := map[string]string{"PATH": "/env/bin", "A": "b=c", "HOME": "/root"}; !maps.Equal(got.Host.Vars, want) || got.Host.Runs {
				t.Errorf("got %+v", got.Host)
			}
			if left := must(os.ReadDir(temporary)); len(left) > 0 {
				t.Errorf("a kill would leave %v", left)
			}
		})
	}
}

func TestLayers(t *testing.T) {
	outside := saved(t, []byte("this machine's"))
	image := opened(t, saved(t, dockerArchive(
		tarOf("gone=1", "tree/a=1", "opaque/old=1", "opaque/sub/old=1", "usr/lib/a=1", "lib -> usr/lib", "first=1", "hard => first",
			"same => usr/lib/a", "was-folder/a=1", "was-link -> usr/lib", "again=1"),
		tarOf(".wh.gone", ".wh.tree", "opaque/sub/new=2", "opaque/.wh..wh..opq", "lib/b=2", "first=2", "was-folder=2", "was-folder/.wh.a",
			"was-link/", "was-link/.wh..wh..opq", "again=2", ".wh.again", "../../above=2", "up -> ../../../usr", "out -> "+outside, "loop -> loop"),
	)), "")
	wantFiles(t, image, map[string]string{
		"/gone": "", "/tree/a": "", "/opaque/old": "", "/opaque/sub/old": "", "/opaque/sub/new": "2", "/usr/lib/a": "1", "/usr/lib/b": "2",
		"/first": "2", "/hard": "1", "/was-folder": "2", "/was-link/a": "", "/again": "2", "/above": "2", "/up/lib/a": "1",
		"/lib/../lib/a": "1", "/out": "", "/loop": "", "/.wh.gone": "",
	})
	files := image.Host.FS
	if a := must(files.Stat("/lib/a")); !host.SameFile(a, must(files.Stat("/same"))) || host.SameFile(a, must(files.Stat("/hard"))) {
		t.Error("hard links, and only they, are one file")
	}
}

func TestWeightsAreNotKept(t *testing.T) {
	archive := dockerArchive(tarOf("model.bin=" + library[4:]))
	if head, err := opened(t, saved(t, gzipped(archive)), "").Host.ReadHead("/model.bin", 1<<30); len(head) != sniffed || !errors.Is(err, errNotKept) {
		t.Errorf("got %d bytes, %v", len(head), err)
	}
	plain := saved(t, archive)
	t.Setenv("TMPDIR", filepath.Join(plain, "no folder"))
	wantFiles(t, opened(t, plain, ""), map[string]string{"/model.bin": library[4:]})
}

func TestRefusals(t *testing.T) {
	archive := dockerArchive(tarOf("a.so=" + library))
	compressed, changed := gzipped(archive), bytes.Replace(archive, []byte("kernels"), []byte("Kernels"), 1)
	var huge bytes.Buffer
	check(tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "a", Size: maxExpanded + 1}))
	for cause, inputs := range map[string][][]byte{
		"cut off":        {archive[:len(archive)/2], compressed[:len(compressed)/2], compressed[:len(compressed)-4]},
		"wrong digest":   {changed, gzipped(changed)},
		"not an image":   {nil, []byte("text"), tarOf("etc/passwd=root")},
		"GiB, which is":  {dockerArchive(huge.Bytes())},
		"path is longer": {dockerArchive(tarOf(strings.Repeat("a/", maxPath) + "b=1"))},
		"hard link":      {dockerArchive(tarOf("a => ../../etc/passwd"))},
		"links in a row": {dockerArchive(tarOf("a -> a", "a/b=1"))},
	} {
		for _, input := range inputs {
			wantRefusal(t, saved(t, input), "", cause)
		}
	}
	image := imageOf("amd64", tarOf("a=1"))
	dir := layoutOf(t, image)
	wantRefusal(t, dir, "arm64", "no image for the platform linux/arm64; it has linux/amd64")
	blob := filepath.Join(dir, "blobs/sha256", must(must(image.Layers())[0].Digest()).Hex)
	check(os.WriteFile(blob, gzipped(tarOf("a=2")), 0o600))
	wantRefusal(t, dir, "", "wrong digest")
	check(os.Remove(blob))
	wantRefusal(t, dir, "", "missing")
	check(layout.Path(dir).AppendImage(imageOf("amd64", tarOf("b=1"))))
	wantRefusal(t, dir, "", "2 images")
}

func TestRegistry(t *testing.T) {
	config := t.TempDir()
	for _, variable := range []string{"DOCKER_CONFIG", "HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "REGISTRY_AUTH_FILE"} {
		t.Setenv(variable, config)
	}
	images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "right" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		images.ServeHTTP(w, r)
	}))
	defer server.Close()
	address := server.Listener.Addr().String()
	check(remote.WriteIndex(must(name.NewTag(address+"/train:1")), indexOf("arm64", "amd64"), remote.WithAuth(&authn.Basic{Username: "u", Password: "right"})))
	reference := "docker://" + address + "/train:1"
	wantRefusal(t, reference, "", "refused the login")
	hosttest.Write(t, config, hosttest.Files{"config.json": `{"auths":{"` + address + `":{"username":"u","password":"right"}}}`})
	for asked, want := range map[string]string{"": "amd64", "arm64": "arm64"} {
		image := opened(t, reference, asked)
		if wantFiles(t, image, map[string]string{"/arch": want}); image.Host.Arch != want {
			t.Errorf("got %s, want %s", image.Host.Arch, want)
		}
	}
	wantRefusal(t, reference, "ppc64le", "it has linux/amd64, linux/arm64")
	wantRefusal(t, reference+"0", "", "not found")
}

func TestRoot(t *testing.T) {
	dir := t.TempDir()
	hosttest.Write(t, dir, hosttest.Files{
		"opt/conda/bin/python": "\x7fELF" + strings.Repeat("\x00", 14) + "\xb7\x00", "opt/conda/envs/train/bin/python": "",
	})
	if h := must(Root(dir)).Host; h.LookPath("python") != "/opt/conda/bin/python" || h.Arch != "arm64" {
		t.Errorf("got %+v", h)
	}
	t.Setenv("MINE", "leaked")
	hosttest.Write(t, dir, hosttest.Files{
		".singularity.d/env/10-docker.sh": "export PATH=\"/bin\"\nexport A=\"${A:-\"a\"}\"\nB=$MINE$A\nexport C=$(id)\nif false; then D=1; fi\n",
		".singularity.d/env/90-own.sh":    ". /opt/conda/etc/profile.d/conda.sh && conda activate train\n",
	})
	want := map[string]string{"PATH": "/opt/conda/envs/train/bin:/bin", "A": "a", "B": "a", "HOME": "/root"}
	if got := must(Root(dir)).Host.Vars; !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
