package ociimage

import (
	"archive/tar"
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// entry is a member of a tar.
type entry struct {
	name, target string
	kind         byte
	mode         fs.FileMode
	content      *content
}

// layer is the index of a layer's tar.
type layer struct {
	entries []entry
	digest  string
	err     error
}

// blob is a layer that a manifest lists.
type blob struct {
	name, digest string
	// digestsPlain is set where digest is that of the tar after decompression.
	digestsPlain bool
	size         int64
	open         func() (io.ReadCloser, error)
	// indexed is set where the layer has been read already.
	indexed *layer
}

// index returns a layer's entries, once its digest has proved right.
func (r *reader) index(b blob) ([]entry, error) {
	l := b.indexed
	if l == nil {
		stream, err := b.open()
		if err != nil {
			return nil, err
		}
		inPlace, isFile := stream.(io.ReaderAt)
		if isFile {
			r.closeLater(stream)
		} else {
			defer stream.Close()
		}
		l = r.scan(r.showing(stream), inPlace, b.digestsPlain)
	}
	if l.err != nil {
		return nil, l.err
	}
	return l.entries, verify(l.digest, b.digest)
}

func verify(found, listed string) error {
	if !strings.HasPrefix(listed, "sha256:") {
		return fmt.Errorf("the digest %q is not SHA-256, the only kind that can be verified", listed)
	} else if found != listed {
		return fmt.Errorf("wrong digest: its content has %s, not %s", found, listed)
	}
	return nil
}

// scan reads a layer once, to its end. If it is not compressed and inPlace holds the same bytes, nothing is copied.
func (r *reader) scan(stored io.Reader, inPlace io.ReaderAt, digestsPlain bool) *layer {
	hash := sha256.New()
	buffered := bufio.NewReaderSize(stored, chunkSize)
	var plain io.Reader = buffered
	if head, _ := buffered.Peek(4); isCompressed(head) {
		if inPlace = nil; !digestsPlain {
			hashed := readAhead(io.TeeReader(buffered, hash))
			defer hashed.close()
			buffered = bufio.NewReaderSize(hashed, chunkSize)
		}
		decoder, err := r.decompress(buffered)
		if err != nil {
			return &layer{err: err}
		}
		defer decoder.Close()
		plain = decoder
	} else {
		digestsPlain = true
	}
	early := readAhead(plain)
	defer early.close()
	if plain = early; digestsPlain {
		plain = io.TeeReader(early, hash)
	}
	entries, err := r.list(&meter{from: plain, check: r.expand}, inPlace)
	if err != nil {
		return &layer{err: err}
	}
	return &layer{entries: entries, digest: fmt.Sprintf("sha256:%x", hash.Sum(nil))}
}

func (r *reader) list(plain *meter, inPlace io.ReaderAt) ([]entry, error) {
	var kept *spool
	member := bufio.NewReaderSize(nil, sniffed)
	entries, err := r.members(plain, func(h *tar.Header, body io.Reader) (c *content, err error) {
		if inPlace != nil && !isSparse(h) {
			return &content{in: inPlace, offset: plain.count, kept: h.Size, size: h.Size}, nil
		}
		if kept == nil {
			if kept, err = r.newSpool(); err != nil {
				return nil, err
			}
		}
		member.Reset(body)
		head, err := member.Peek(int(min(h.Size, sniffed)))
		if err != nil {
			return nil, err
		}
		return r.keep(kept, member, worthKeeping(clean(h.Name), head, h.Size), h.Size)
	})
	if err == nil {
		_, err = io.Copy(io.Discard, plain) // the digest covers the padding too
	}
	if err != nil {
		return nil, err
	}
	return entries, kept.flush()
}

// members lists a tar, and asks place where the bytes of each regular file are to be found later.
func (r *reader) members(from io.Reader, place func(*tar.Header, io.Reader) (*content, error)) ([]entry, error) {
	var entries []entry
	for archive := tar.NewReader(from); ; {
		h, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return entries, nil
		case errors.Is(err, tar.ErrFieldTooLong):
			return nil, fmt.Errorf("a header is longer than 1 MiB, which is the limit; a path may take %d bytes", maxPath)
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // no name is ever used on this machine
			return nil, err
		}
		if err := r.admit(h); err != nil {
			return nil, err
		}
		e := entry{name: clean(h.Name), target: strings.Clone(h.Linkname), kind: h.Typeflag, mode: fs.FileMode(h.Mode & 0o777)}
		switch h.Typeflag {
		case tar.TypeXGlobalHeader:
			continue
		case tar.TypeReg, tar.TypeGNUSparse, tar.TypeCont:
			if e.content, err = place(h, archive); err != nil {
				return nil, err
			}
		case tar.TypeDir:
			e.mode |= fs.ModeDir
		case tar.TypeSymlink:
			e.mode |= fs.ModeSymlink
		default:
			e.mode |= fs.ModeIrregular
		}
		entries = append(entries, e)
	}
}

func isSparse(h *tar.Header) bool {
	return h.Typeflag == tar.TypeGNUSparse || h.PAXRecords["GNU.sparse.major"] != "" || h.PAXRecords["GNU.sparse.size"] != ""
}
