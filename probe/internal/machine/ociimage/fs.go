package ociimage

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"syscall"
	"time"

	"envcheck/probe/internal/host"
)

// content says where a regular file's bytes are. Only the first kept of them may be at hand.
type content struct {
	in                 io.ReaderAt
	offset, kept, size int64
	// layer is set for a member of a compressed archive that was read as a layer as it went by.
	layer *layer
}

var errNotKept = errors.New("this part of the file was not kept from the image")

func (c *content) ReadAt(p []byte, offset int64) (int, error) {
	n, err := io.NewSectionReader(c.in, c.offset, c.kept).ReadAt(p, offset)
	if err == io.EOF && c.kept < c.size {
		err = errNotKept
	}
	return n, err
}

type info struct {
	name string
	node *node
}

func (i info) Name() string       { return i.name }
func (i info) Mode() fs.FileMode  { return i.node.mode }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) IsDir() bool        { return i.node.mode.IsDir() }
func (i info) Sys() any           { return host.Identity{Of: i.node.content} }

func (i info) Size() int64 {
	if i.node.content == nil {
		return 0
	}
	return i.node.content.size
}

type file struct {
	*io.SectionReader
	info info
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (file) Close() error                 { return nil }

func (t *tree) find(name string) (*node, string, error) {
	n, resolved, err := t.walk(name, false)
	if err != nil {
		return nil, "", &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return n, resolved, nil
}

func (t *tree) Open(name string) (host.File, error) {
	n, _, err := t.find(name)
	if err != nil {
		return nil, err
	}
	if n.content == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: host.ErrNotRegular}
	}
	return file{io.NewSectionReader(n.content, 0, n.content.size), info{path.Base(name), n}}, nil
}

func (t *tree) ReadDir(name string) ([]fs.DirEntry, error) {
	n, _, err := t.find(name)
	if err != nil {
		return nil, err
	}
	if !n.mode.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.ENOTDIR}
	}
	entries := make([]fs.DirEntry, 0, len(n.children))
	for _, child := range slices.Sorted(maps.Keys(n.children)) {
		entries = append(entries, fs.FileInfoToDirEntry(info{child, n.children[child]}))
	}
	return entries, nil
}

func (t *tree) Stat(name string) (fs.FileInfo, error) {
	n, _, err := t.find(name)
	if err != nil {
		return nil, err
	}
	return info{path.Base(name), n}, nil
}

func (t *tree) Readlink(name string) (string, error) {
	n, err := t.lstat(name)
	if err == nil && n.mode&fs.ModeSymlink == 0 {
		err = syscall.EINVAL
	}
	if err != nil {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: err}
	}
	return n.target, nil
}

func (t *tree) Resolve(name string) (string, error) {
	_, resolved, err := t.find(name)
	return resolved, err
}
