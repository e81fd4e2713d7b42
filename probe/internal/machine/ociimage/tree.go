package ociimage

import (
	"archive/tar"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"envcheck/probe/internal/host"
)

const (
	whiteout = ".wh."
	opaque   = ".wh..wh..opq"
)

var errLinks = fmt.Errorf("more than %d links in a row, which is the limit", host.MaxLinks)

// node is a file, folder or link. The names of a hard-linked file share its content.
type node struct {
	mode     fs.FileMode
	layer    int32 // the last that touched it
	target   string
	content  *content
	children map[string]*node
}

// tree is the file system that layers add up to. It exists in memory alone, so no name or link can lead out of it.
type tree struct {
	root  *node
	layer int32
	nodes int
	// steps counts the work that the number of entries does not bound. Once built, a tree is only read.
	steps    int
	building bool
}

func newTree() *tree { return &tree{root: newFolder()} }

func newFolder() *node { return &node{mode: fs.ModeDir | 0o755, children: map[string]*node{}} }

// apply lays one layer over those before it.
func (t *tree) apply(entries []entry) error {
	t.layer++
	t.building = true
	defer func() { t.building = false }()
	for _, e := range entries {
		if err := t.add(e); err != nil {
			return fmt.Errorf("%.200q: %w", e.name, err)
		}
		if t.steps > maxSteps {
			return fmt.Errorf("its links and whiteouts take more than %d steps, which is the limit", maxSteps)
		}
	}
	return nil
}

func (t *tree) add(e entry) error {
	dir, base := path.Split(e.name)
	if base == "" {
		return nil
	}
	hidden, isWhiteout := strings.CutPrefix(base, whiteout)
	parent, _, err := t.walk(dir, true)
	if err == nil && !parent.mode.IsDir() {
		err = syscall.ENOTDIR
	}
	if isWhiteout && errors.Is(err, syscall.ENOTDIR) {
		return nil // some builders list what was in a folder that a file has replaced
	} else if err != nil {
		return err
	}
	n := &node{mode: e.mode, target: e.target, content: e.content}
	switch old := parent.children[base]; {
	case base == opaque:
		for name := range parent.children {
			t.hide(parent, name)
		}
		return nil
	case isWhiteout:
		t.hide(parent, hidden)
		return nil
	case e.kind == tar.TypeLink:
		original, err := t.lstat(clean(e.target))
		if errors.Is(err, errLinks) {
			return err
		} else if err != nil || original.mode.IsDir() {
			return fmt.Errorf("a hard link to %q, which is no file in the image", e.target)
		}
		*n = *original
	case e.mode.IsDir() && old != nil && old.mode.IsDir():
		n = old
	case e.mode.IsDir():
		n = newFolder()
	}
	return t.put(parent, base, n)
}

func (t *tree) put(parent *node, name string, n *node) error {
	if t.nodes++; t.nodes > maxEntries {
		return errTooManyEntries
	}
	n.layer, parent.children[name] = t.layer, n
	return nil
}

// hide removes what lower layers put at a name. What this layer put there stays, whichever came first in the tar.
func (t *tree) hide(parent *node, name string) {
	t.steps++
	n := parent.children[name]
	if n == nil || n.layer < t.layer {
		delete(parent.children, name)
		return
	}
	for child := range n.children {
		t.hide(n, child)
	}
}

// walk follows a path as the kernel would under chroot, and returns its end and real path. With create, it makes
// the folders that are missing.
func (t *tree) walk(name string, create bool) (*node, string, error) {
	nodes, names := append(make([]*node, 0, 16), t.root), make([]string, 0, 16)
	for links := 0; name != ""; {
		var part string
		part, name, _ = strings.Cut(name, "/")
		here := nodes[len(nodes)-1]
		switch {
		case !here.mode.IsDir():
			return nil, "", syscall.ENOTDIR
		case part == "" || part == "." || part == ".." && len(names) == 0:
			continue
		case part == "..":
			nodes, names = nodes[:len(nodes)-1], names[:len(names)-1]
			continue
		}
		next := here.children[part]
		if next == nil {
			if !create {
				return nil, "", syscall.ENOENT
			}
			next = newFolder()
			if err := t.put(here, part, next); err != nil {
				return nil, "", err
			}
		}
		if next.mode&fs.ModeSymlink == 0 {
			if create && next.mode.IsDir() {
				next.layer = t.layer
			}
			nodes, names = append(nodes, next), append(names, part)
			continue
		}
		if links++; links > host.MaxLinks {
			return nil, "", errLinks
		}
		if t.building {
			t.steps += 1 + strings.Count(next.target, "/")
		}
		if path.IsAbs(next.target) {
			nodes, names = nodes[:1], names[:0]
		}
		name = next.target + "/" + name
	}
	return nodes[len(nodes)-1], "/" + strings.Join(names, "/"), nil
}

// lstat returns the node at a path, which may be a link.
func (t *tree) lstat(name string) (*node, error) {
	dir, base := path.Split(name)
	parent, _, err := t.walk(dir, false)
	if err != nil {
		return nil, err
	}
	if n := parent.children[base]; n != nil {
		return n, nil
	}
	return nil, syscall.ENOENT
}

// clean makes a name in a tar absolute.
func clean(name string) string { return path.Clean("/" + name) }
