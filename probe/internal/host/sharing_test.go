package host

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

type countingFS struct {
	FS
	opens, lists, closes int
}

type countedFile struct {
	File
	closes *int
}

func (f countedFile) Close() error {
	*f.closes++
	return f.File.Close()
}

func (c *countingFS) Open(path string) (File, error) {
	file, err := c.FS.Open(path)
	if err != nil {
		return nil, err
	}
	c.opens++
	return countedFile{file, &c.closes}, nil
}

func (c *countingFS) ReadDir(path string) ([]fs.DirEntry, error) {
	c.lists++
	return c.FS.ReadDir(path)
}

func TestSharingOpensOnceAndClosesAll(t *testing.T) {
	const libraries, past = maxShared + 3, 3
	dir := t.TempDir()
	for i := range libraries {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("lib%d.so", i)), fmt.Append(nil, i), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	counts := &countingFS{FS: Rooted(dir)}
	h, release := (&Host{FS: counts}).Sharing()
	for range 2 {
		if entries, err := h.FS.ReadDir("/"); len(entries) != libraries || err != nil {
			t.Fatalf("%d entries, %v", len(entries), err)
		}
		for i := range libraries {
			file, err := h.FS.Open(fmt.Sprintf("/lib%d.so", i))
			if err != nil {
				t.Fatal(err)
			}
			if content, err := io.ReadAll(file); string(content) != fmt.Sprint(i) || err != nil {
				t.Errorf("library %d holds %q, %v", i, content, err)
			}
			file.Close()
		}
	}
	if _, err := h.FS.Open("/absent.so"); !os.IsNotExist(err) {
		t.Errorf("an absent library: %v", err)
	}
	if err := release(); err != nil {
		t.Errorf("an absent file is no transient error: %v", err)
	}
	if counts.lists != 1 || counts.opens != libraries+past || counts.closes != counts.opens {
		t.Errorf("got %d lists, %d opens and %d closes", counts.lists, counts.opens, counts.closes)
	}
}
