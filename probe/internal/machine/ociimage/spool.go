package ociimage

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"envcheck/probe/internal/binfmt/elfile"
)

const (
	sniffed      = 512
	keptOfText   = 1 << 20
	keptOfRecord = 64 << 20
)

// worthKeeping returns how much of a file a probe could read, by its name and its first bytes.
func worthKeeping(name string, head []byte, size int64) int64 {
	dir, base := path.Split(name)
	switch {
	case bytes.HasPrefix(head, []byte(elfile.Magic)):
		return size
	case strings.HasSuffix(dir, "-info/"), strings.HasSuffix(dir, "/conda-meta/"), base == "ld.so.cache":
		return min(size, keptOfRecord)
	case slices.Contains([]string{".py", ".pyi", ".ipynb"}, path.Ext(base)):
		return min(size, keptOfRecord)
	case bytes.IndexByte(head, 0) < 0:
		return min(size, keptOfText)
	}
	return int64(len(head))
}

// spool is a temporary file with no name, which the system frees however the process ends. It has one writer.
type spool struct {
	*os.File
	writer *bufio.Writer
	size   int64
}

func (r *reader) newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "envcheck")
	if err == nil {
		r.closeLater(file)
		err = os.Remove(file.Name())
	}
	if err != nil {
		return nil, spoolError(err)
	}
	return &spool{File: file, writer: bufio.NewWriterSize(spoolWriter{file}, chunkSize)}, nil
}

// keep stores the first kept bytes of a file. They can be read after a flush.
func (s *spool) keep(from io.Reader, kept, size int64) (*content, error) {
	c := &content{in: s.File, offset: s.size, kept: kept, size: size}
	s.size += kept
	_, err := io.CopyN(s.writer, from, kept)
	return c, err
}

func (s *spool) flush() error {
	if s == nil {
		return nil
	}
	return s.writer.Flush()
}

// spoolWriter tells a full disk from a bad image.
type spoolWriter struct{ file *os.File }

func (w spoolWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	if err != nil {
		err = spoolError(err)
	}
	return n, err
}

func spoolError(err error) error {
	return fmt.Errorf("no temporary file for the image's libraries (TMPDIR chooses the folder): %w", err)
}
