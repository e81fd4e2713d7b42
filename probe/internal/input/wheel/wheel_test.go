package wheel

import (
	"archive/zip"
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func pack(t testing.TB, files map[string]string) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.Create(name)
		if err == nil {
			_, err = w.Write([]byte(files[name]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func sample(t testing.TB, change func(library string) string) []byte {
	t.Helper()
	library, err := os.ReadFile("../../../../testdata/kernels/sm80.so")
	if err != nil {
		t.Fatal(err)
	}
	return pack(t, map[string]string{
		"my_ops/_C.so":                  change(string(library)),
		"my_ops/lib/libcudnn.so.9":      string(library),
		"my_ops-1.0.dist-info/METADATA": "Name: My_Ops\r\nVersion: 1.0+cu130\r\n\r\nName: other\r\n",
		"my_ops-1.0.dist-info/WHEEL":    "Tag: cp312-cp312-manylinux_2_28_aarch64\n",
	})
}

func whole(library string) string { return library }

func TestRead(t *testing.T) {
	content := sample(t, whole)
	e, err := Read("renamed", bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	if p := e.Packages[0]; p.Name != "my-ops" || p.Version != "1.0" || p.Local != "cu130" || e.Platform.Arch != "arm64" {
		t.Errorf("got %+v on %+v", p, e.Platform)
	}
	if len(e.Libraries) != 1 || e.Libraries[0].Path != "my_ops/_C.so" || e.Libraries[0].KernelSets[0].Cubins[0] != "8.0" {
		t.Errorf("got %+v", e.Libraries)
	}
}

func TestRefusals(t *testing.T) {
	flipped := sample(t, whole)
	flipped[bytes.Index(flipped, []byte("_C.so"))+1000] ^= 1
	for want, content := range map[string][]byte{
		"cut-off or damaged zip":  sample(t, whole)[:2000],
		"damaged in the zip file": flipped,
		"damaged ELF":             sample(t, func(library string) string { return library[:9000] }),
		"which is the limit":      sample(t, func(string) string { return strings.Repeat("\x00", freeExpansion+1) }),
		"library is empty":        sample(t, func(string) string { return "" }),
		"no wheel":                pack(t, map[string]string{"notes.txt": ""}),
		"no valid name":           pack(t, map[string]string{"a.dist-info/METADATA": "Name: a"}),
	} {
		if _, err := Read("w", bytes.NewReader(content), int64(len(content))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMemberReadsAnywhere(t *testing.T) {
	plain := make([]byte, 5*blockSize+17)
	_, _ = rand.NewChaCha8([32]byte{}).Read(plain)
	content := pack(t, map[string]string{"a": string(plain)})
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	m, got := &member{file: archive.File[0]}, make([]byte, 100)
	for _, at := range []int{0, len(plain) - 100, len(plain) - blockSize, 2*blockSize - 50, 4 * blockSize} {
		if _, err := m.ReadAt(got, int64(at)); err != nil || !bytes.Equal(got, plain[at:at+100]) {
			t.Errorf("wrong bytes at %d: %v", at, err)
		}
	}
	if m.passes != 2 {
		t.Errorf("%d passes, want 2", m.passes)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f, whole))
	f.Add(sample(f, func(library string) string { return library[:64] }))
	f.Fuzz(func(t *testing.T, content []byte) {
		if e, err := Read("w", bytes.NewReader(content), int64(len(content))); err == nil && len(e.Packages) != 1 {
			t.Errorf("no error, and packages %v", e.Packages)
		}
	})
}
