package ociimage

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"envcheck/probe/internal/host"
)

var errNoImage = errors.New("not an image: it has no index.json or manifest.json; for an unpacked image, use --root")

// local finds the image in a folder or an archive.
func (r *reader) local(path string) (manifest, error) {
	for _, transport := range []string{"docker-archive:", "oci-archive:", "oci:"} {
		path = strings.TrimPrefix(path, transport)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return manifest{}, errors.New("no such file or folder; an image in a registry is written docker://NAME")
	} else if err != nil {
		return manifest{}, err
	}
	r.closeLater(file)
	info, err := file.Stat()
	if err != nil {
		return manifest{}, err
	}
	if info.IsDir() {
		return r.stored(store{host.Rooted(path), r})
	}
	var entries []entry
	head := make([]byte, sniffed)
	if n, _ := file.ReadAt(head, 0); info.Mode().IsRegular() && isTar(head[:n]) {
		entries, err = r.members(file, func(h *tar.Header, _ io.Reader) (*content, error) {
			offset, err := file.Seek(0, io.SeekCurrent)
			return &content{in: file, offset: offset, kept: h.Size, size: h.Size}, err
		})
	} else {
		r.total.Store(info.Size())
		entries, err = r.streamed(file)
	}
	if err != nil {
		return manifest{}, err
	}
	files := newTree()
	if err := files.apply(entries); err != nil {
		return manifest{}, err
	}
	return r.stored(store{files, r})
}

func isTar(head []byte) bool {
	const magicAt = 257
	return len(head) > magicAt && bytes.HasPrefix(head[magicAt:], []byte("ustar"))
}

// streamed lists an archive that can be read only once. Its manifest may come last, so whatever looks like a layer
// is indexed as it goes by.
func (r *reader) streamed(file io.Reader) ([]entry, error) {
	plain := bufio.NewReaderSize(r.showing(file), chunkSize)
	if head, _ := plain.Peek(4); isCompressed(head) {
		decoder, err := r.decompress(plain)
		if err != nil {
			return nil, err
		}
		defer decoder.Close()
		plain = bufio.NewReader(decoder)
	}
	if head, err := plain.Peek(sniffed); err != nil && err != io.EOF {
		return nil, err
	} else if !isTar(head) {
		return nil, errors.New("not an image: not a tar, plain or with gzip or zstd; for a SIF file, make a sandbox and use --root")
	}
	documents, err := r.newSpool()
	if err != nil {
		return nil, err
	}
	member := bufio.NewReaderSize(nil, sniffed)
	room := int64(maxExpanded) // what is skipped counts nowhere else
	entries, err := r.members(plain, func(h *tar.Header, body io.Reader) (*content, error) {
		if room -= h.Size; room < 0 {
			return nil, errTooLarge
		}
		member.Reset(body)
		if head, _ := member.Peek(sniffed); isTar(head) || isCompressed(head) {
			return &content{size: h.Size, layer: r.scan(member, nil, digestInName(h.Name) == "")}, nil
		}
		return r.keep(documents, member, min(h.Size, maxDocument+1), h.Size)
	})
	if err == nil {
		_, err = io.Copy(io.Discard, &meter{from: plain, check: r.expand}) // the checksum is at the end
	}
	if err != nil {
		return nil, err
	}
	return entries, documents.flush()
}
