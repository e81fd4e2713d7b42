package toolkit

import (
	"bytes"
	"path/filepath"

	"envcheck/probe/internal/text"
)

// libc returns glibc's version, or "" on a system with another C library.
func (p prober) libc() string {
	match, found := p.loader.Find("libc.so.6")
	if !found {
		return ""
	}
	if version := text.NumbersAfter(filepath.Base(p.resolve(match.Path)), "libc-"); version != "" {
		return version
	}
	return p.libcBanner(match.Path)
}

// libcBanner finds the text that the library prints when it is run. Symbol versions would not do: some releases add
// none, and distributions backport them. The search goes backwards, since the text lies near the end.
func (p prober) libcBanner(path string) string {
	const (
		marker  = " release version "
		step    = 128 << 10
		overlap = 64 // holds the marker and the version
		most    = 32 << 20
	)
	file, err := p.FS.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	chunk := make([]byte, step+overlap)
	for end := min(info.Size(), most); end > 0; end -= step {
		n, _ := file.ReadAt(chunk, max(0, end-step)) // the last chunk is short
		if i := bytes.Index(chunk[:n], []byte(marker)); i >= 0 {
			return text.NumbersAfter(string(chunk[i:min(n, i+overlap)]), marker)
		}
	}
	return ""
}
