// Package elfile reads ELF files lazily. Unlike debug/elf it reads only the entries that a question needs,
// and it checks every offset against the file's real size before it reads or allocates.
package elfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Magic begins every ELF file.
const Magic = "\x7fELF"

// The ways in which a file cannot be read. Errors wrap them.
var (
	ErrNotELF  = errors.New("not an ELF file")
	ErrDamaged = errors.New("damaged ELF file")
)

// Kind is what must be equal for two files to share a process.
type Kind struct {
	Is64, BigEndian bool
	Machine         uint16
}

// File is an open ELF file. It is not safe for concurrent use.
type File struct {
	Kind Kind

	r                  io.ReaderAt
	size               uint64
	segments, sections table
	nameSection        uint64
}

// table is a run of entries of equal size.
type table struct{ offset, entrySize, count uint64 }

// Open reads the file's header, and nothing else.
func Open(r io.ReaderAt, size int64) (*File, error) {
	f := &File{r: r, size: uint64(max(size, 0))}
	header, err := f.read("header", 0, min(f.size, 64))
	if err != nil {
		return nil, err
	}
	if n := min(len(header), len(Magic)); n == 0 || string(header[:n]) != Magic[:n] {
		return nil, ErrNotELF
	}
	if len(header) < 52 || header[4] == 2 && len(header) < 64 {
		return nil, damaged("it ends inside its header")
	}
	class, encoding := header[4], header[5]
	if class != 1 && class != 2 || encoding != 1 && encoding != 2 {
		return nil, damaged("its header names no known word size and byte order")
	}
	f.Kind = Kind{Is64: class == 2, BigEndian: encoding == 2}
	f.Kind.Machine = uint16(f.u16(header[18:]))
	word := f.wordSize()
	counts := header[24+3*word+6:]
	f.segments = table{f.word(header[24+word:]), f.u16(counts), f.u16(counts[2:])}
	f.sections = table{f.word(header[24+2*word:]), f.u16(counts[4:]), f.u16(counts[6:])}
	f.nameSection = f.u16(counts[8:])
	return f, nil
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

func (f *File) wordSize() uint64 {
	if f.Kind.Is64 {
		return 8
	}
	return 4
}

func (f *File) u16(b []byte) uint64 {
	if f.Kind.BigEndian {
		return uint64(binary.BigEndian.Uint16(b))
	}
	return uint64(binary.LittleEndian.Uint16(b))
}

func (f *File) u32(b []byte) uint64 {
	if f.Kind.BigEndian {
		return uint64(binary.BigEndian.Uint32(b))
	}
	return uint64(binary.LittleEndian.Uint32(b))
}

func (f *File) u64(b []byte) uint64 {
	if f.Kind.BigEndian {
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}

func (f *File) word(b []byte) uint64 {
	if f.Kind.Is64 {
		return f.u64(b)
	}
	return f.u32(b)
}

func (f *File) within(what string, offset, length uint64) error {
	if offset > f.size || length > f.size-offset {
		return damaged("cut off at %d bytes, before the end of its %s", f.size, what)
	}
	return nil
}

// read returns a part of the file. Callers keep length under a limit of their own.
func (f *File) read(what string, offset, length uint64) ([]byte, error) {
	if err := f.within(what, offset, length); err != nil {
		return nil, err
	}
	b := make([]byte, length)
	if err := f.fill(what, b, offset); err != nil {
		return nil, err
	}
	return b, nil
}

func (f *File) fill(what string, b []byte, offset uint64) error {
	if n, err := f.r.ReadAt(b, int64(offset)); n < len(b) {
		return fmt.Errorf("reading its %s: %w", what, err)
	}
	return nil
}

const scratchSize = 32 << 10

// scratch holds buffers for what is read once. Fresh memory costs more in page faults than the read itself.
var scratch = sync.Pool{New: func() any { return new([scratchSize]byte) }}

// each visits a table's entries, a few pages at a time, until visit returns false.
func (f *File) each(what string, t table, entrySize uint64, visit func(entry []byte) bool) error {
	if t.count > 0 && t.entrySize != entrySize {
		return damaged("its %s has entries of %d bytes, not %d", what, t.entrySize, entrySize)
	}
	if err := f.within(what, t.offset, min(t.count, f.size/entrySize+1)*entrySize); err != nil {
		return err
	}
	buffer := scratch.Get().(*[scratchSize]byte)
	defer scratch.Put(buffer)
	batch := scratchSize / entrySize
	for done := uint64(0); done < t.count; done += batch {
		b := buffer[:min(batch, t.count-done)*entrySize]
		if err := f.fill(what, b, t.offset+done*entrySize); err != nil {
			return err
		}
		for ; len(b) > 0; b = b[entrySize:] {
			if !visit(b[:entrySize]) {
				return nil
			}
		}
	}
	return nil
}
