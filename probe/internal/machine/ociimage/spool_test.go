package ociimage

import "testing"

func TestLargeSourceIsKeptWhole(t *testing.T) {
	const size = 3 * keptOfText
	for name, want := range map[string]int64{"/a/b.py": size, "/a/b.pyi": size, "/a/b.ipynb": size, "/a/b.csv": keptOfText} {
		if got := worthKeeping(name, []byte("text"), size); got != want {
			t.Errorf("%s: %d bytes are kept, want %d", name, got, want)
		}
	}
}
