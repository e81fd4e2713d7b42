package fatbin

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"envcheck/probe/env"
)

const samples = "../../../../testdata/kernels/"

func TestRead(t *testing.T) {
	none := []string{}
	for name, want := range map[string][]env.KernelSet{
		"sm90a.so":   {{Cubins: []string{"9.0a"}, PTX: none, Count: 2}},
		"sm100f.so":  {{Cubins: []string{"10.0f"}, PTX: none, Count: 2}},
		"ptx100f.so": {{Cubins: none, PTX: []string{"10.0f"}, ISA: "9.0", Count: 1}},
		"sm80+ptx80.so": {
			{Cubins: []string{"8.0"}, PTX: none, Empty: true, Count: 1},
			{Cubins: []string{"8.0"}, PTX: []string{"8.0"}, ISA: "9.0", Count: 1},
		},
		"sm80-rdc.so": {
			{Cubins: []string{"8.0"}, PTX: none, Count: 1},
			{Cubins: []string{"8.0"}, PTX: none, Relocatable: true, Count: 1},
		},
		"sm80-sm90-sm120-compressed.so": {{Cubins: []string{"8.0", "9.0", "12.0"}, PTX: none, Count: 2}},
	} {
		content, err := os.ReadFile(samples + name)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Read(bytes.NewReader(content), int64(len(content)))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

// cubin returns a container with one entry, after a change to its bytes.
func cubin(target uint32, change func([]byte)) []byte {
	le, b := binary.LittleEndian, make([]byte, containerHeader+64)
	le.PutUint32(b, containerMagic)
	b[6], b[8], b[16], b[20] = containerHeader, 64, kindCubin, 64
	le.PutUint32(b[16+28:], target)
	if change != nil {
		change(b)
	}
	return b
}

func TestPaddingBetweenContainers(t *testing.T) {
	content := slices.Concat(cubin(86, nil), make([]byte, 200), cubin(86, nil), make([]byte, 3))
	sets, err := readSection(bytes.NewReader(content), 0, int64(len(content)))
	if err != nil || len(sets) != 1 || sets[0].Count != 2 {
		t.Errorf("got %v, %v", sets, err)
	}
}

func TestDamage(t *testing.T) {
	for _, c := range []struct {
		content []byte
		want    string
	}{
		{cubin(86, nil)[:40], "runs past its end"},
		{cubin(86, func(b []byte) { b[1] = 0 }), "does not start as one"},
		{cubin(86, func(b []byte) { b[6] = 0 }), "too short a header"},
		{cubin(86, func(b []byte) { b[15] = 0xff }), "runs past its end"},
		{cubin(86, func(b []byte) { b[20] = 0 }), "has an entry that has too short a header"},
		{cubin(86, func(b []byte) { b[31] = 0xff }), "has an entry that runs past its end"},
		{cubin(1<<30, nil), "no compiler writes"},
		{make([]byte, 2*maxPadding), "only zeros"},
	} {
		if _, err := readSection(bytes.NewReader(c.content), 0, int64(len(c.content))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func checkSets(t *testing.T, sets []env.KernelSet) {
	t.Helper()
	for _, set := range sets {
		if set.Count < 1 || len(set.Cubins)+len(set.PTX) == 0 {
			t.Errorf("an empty set: %+v", set)
		}
	}
}

func FuzzRead(f *testing.F) {
	paths, _ := filepath.Glob(samples + "*.so")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		sets, _ := Read(bytes.NewReader(content), int64(len(content)))
		checkSets(t, sets)
	})
}

func FuzzSection(f *testing.F) {
	f.Add(slices.Concat(cubin(86, nil), make([]byte, 8), cubin(90, func(b []byte) { b[16] = kindPTX })))
	f.Fuzz(func(t *testing.T, content []byte) {
		sets, _ := readSection(bytes.NewReader(content), 0, int64(len(content)))
		checkSets(t, sets)
	})
}
