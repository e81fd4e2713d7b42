//go:build linux

package ldpath

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"envcheck/probe/internal/host"
)

func buildCache(entries ...cacheEntry) []byte {
	table := make([]byte, newHeaderSize+len(entries)*newEntrySize)
	copy(table, newMagic)
	binary.LittleEndian.PutUint32(table[newCountOffset:], uint32(len(entries)))
	for i, entry := range entries {
		for offset, text := range map[int]string{sonameOffset: entry.soname, pathOffset: entry.path} {
			binary.LittleEndian.PutUint32(table[newHeaderSize+i*newEntrySize+offset:], uint32(len(table)))
			table = append(table, text+"\x00"...)
		}
	}
	return table
}

func TestFind(t *testing.T) {
	root := t.TempDir()
	elf32 := "\x7fELF\x01" + strings.Repeat("\x00", 15)
	cache := buildCache(cacheEntry{"liba.so", "/i386/liba.so"}, cacheEntry{"liba.so", "/cached/liba.so"}, cacheEntry{"libb.so", "/gone/libb.so"})
	for name, content := range map[string]string{
		"etc/ld.so.cache": string(cache), "i386/liba.so": elf32,
		"cached/liba.so": "", "first/liba.so": "", "cwd/liba.so": "", "usr/lib/liba.so": "", "usr/lib/libb.so": "",
	} {
		file := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		path, soname string
		want         Match
	}{
		{"/none:/i386;/first", "liba.so", Match{"/first/liba.so", LibraryPath}},
		{"/none:", "liba.so", Match{"/cwd/liba.so", LibraryPath}},
		{"", "liba.so", Match{"/cached/liba.so", Cache}},
		{"", "libb.so", Match{"/usr/lib/libb.so", Default}},
		{"/first", "libc.so", Match{}},
	} {
		h := &host.Host{FS: host.Rooted(root), Dir: "/cwd", Vars: map[string]string{"LD_LIBRARY_PATH": c.path}}
		if got, found := New(h).Find(c.soname); got != c.want || found != (c.want != Match{}) {
			t.Errorf("%s on %q: got %v, want %v", c.soname, c.path, got, c.want)
		}
	}
}

func TestCacheAfterAnOldTable(t *testing.T) {
	old := oldMagic + "\x00\x01\x00\x00\x00" + strings.Repeat("\x00", 16) // one entry and its padding
	want := []cacheEntry{{"liba.so", "/lib/liba.so"}}
	if got := parseCache(append([]byte(old), buildCache(want...)...)); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestCacheAgreesWithLdconfig(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "/sbin/ldconfig", "-p").Output()
	if err != nil {
		t.Skip("no ldconfig")
	}
	var want []cacheEntry
	for line := range strings.Lines(string(listing)) {
		if _, path, found := strings.Cut(line, " => "); found {
			want = append(want, cacheEntry{strings.Fields(line)[0], strings.TrimSpace(path)})
		}
	}
	if got := New(host.Local()).cache(); !slices.Equal(got, want) {
		t.Errorf("%d entries differ from ldconfig's %d", len(got), len(want))
	}
}

func FuzzParseCache(f *testing.F) {
	whole := buildCache(cacheEntry{"liba.so", "/lib/liba.so"})
	for cut := 0; cut < len(whole); cut += 7 {
		f.Add(whole[:cut])
	}
	f.Add([]byte(oldMagic + "\x00\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if entries := parseCache(data); len(entries)*newEntrySize > len(data) {
			t.Errorf("%d entries from %d bytes", len(entries), len(data))
		}
	})
}
