package ldpath

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// The layout of ld.so.cache, from glibc's sysdeps/generic/dl-cache.h.
const (
	maxCache = 16 << 20
	maxName  = 4096

	oldMagic       = "ld.so-1.7.0"
	oldCountOffset = 12
	oldHeaderSize  = 16
	oldEntrySize   = 12

	newMagic       = "glibc-ld.so.cache1.1"
	newCountOffset = 20
	newHeaderSize  = 48
	newEntrySize   = 24
	newAlignment   = 8

	sonameOffset = 4
	pathOffset   = 8
)

type cacheEntry struct{ soname, path string }

// parseCache returns the entries in the order in which the loader prefers them. A damaged cache has none.
func parseCache(data []byte) []cacheEntry {
	data = skipOldTable(data)
	if len(data) < newHeaderSize || !bytes.HasPrefix(data, []byte(newMagic)) {
		return nil
	}
	count := int64(binary.LittleEndian.Uint32(data[newCountOffset:]))
	if newHeaderSize+count*newEntrySize > int64(len(data)) {
		return nil
	}
	text := string(data)
	entries := make([]cacheEntry, count)
	for i := range entries {
		entry := data[newHeaderSize+i*newEntrySize:]
		entries[i] = cacheEntry{stringAt(text, entry[sonameOffset:]), stringAt(text, entry[pathOffset:])}
	}
	return entries
}

// skipOldTable passes the table in the old format that ldconfig wrote first before glibc 2.32.
func skipOldTable(data []byte) []byte {
	if len(data) < oldHeaderSize || !bytes.HasPrefix(data, []byte(oldMagic)) {
		return data
	}
	end := oldHeaderSize + int64(binary.LittleEndian.Uint32(data[oldCountOffset:]))*oldEntrySize
	end = (end + newAlignment - 1) / newAlignment * newAlignment
	return data[min(end, int64(len(data))):]
}

// stringAt returns the C string to which a field points.
func stringAt(text string, field []byte) string {
	text = text[min(int64(binary.LittleEndian.Uint32(field)), int64(len(text))):]
	name, _, _ := strings.Cut(text[:min(len(text), maxName)], "\x00")
	return name
}
