package elfile

import (
	"bytes"
	"debug/elf"
)

const (
	pageSize    = 4 << 10
	recentPages = 128
	maxString   = 1 << 20
	maxEntries  = 1 << 12 // of the dynamic section, and of each list of versions
	maxText     = 4 << 20 // of all the names that Dynamic keeps
)

// Object is a program or shared library as the dynamic loader sees it. It is not safe for concurrent use.
//
// Its methods return no errors: after a bad read they give empty answers, and Err says why.
type Object struct {
	Soname, Interpreter string
	RPath, RunPath      string
	Needed              []string
	// HasRunPath is set even by an empty RUNPATH, which still turns RPATH off.
	HasRunPath, BindNow, NoDefaultFolders bool
	Needs                                 []VersionNeed

	*File
	loads    []segment
	tags     map[elf.DynTag]uint64
	strings  uint64
	symbols  uint64
	versym   uint64
	needs    map[uint64]*VersionNeed
	defines  map[uint64]string
	gnu      gnuHash
	sysv     sysvHash
	pages    map[uint64]*page
	recent   [recentPages]*page // by page number, since a lookup in the map costs more than one in a hash table of the file
	textRead int
	err      error
}

type page struct {
	start uint64
	bytes []byte
}

type segment struct{ offset, address, size uint64 }

// Dynamic reads what the loader needs in order to find a file's libraries.
func (f *File) Dynamic() (*Object, error) {
	o := &Object{File: f, tags: map[elf.DynTag]uint64{}, pages: map[uint64]*page{}}
	dynamic, word := o.readSegments(), f.wordSize()
	var needed []uint64
	for i := range min(dynamic.size/(2*word), maxEntries) {
		tag, value := elf.DynTag(o.number(dynamic.offset+2*i*word, word)), o.number(dynamic.offset+(2*i+1)*word, word)
		if tag == elf.DT_NULL {
			break
		}
		if o.tags[tag] = value; tag == elf.DT_NEEDED {
			needed = append(needed, value)
		}
	}
	o.strings, o.symbols, o.versym = o.table(elf.DT_STRTAB), o.table(elf.DT_SYMTAB), o.table(elf.DT_VERSYM)
	if o.strings == 0 || o.symbols == 0 {
		o.fail(damaged("it has no table of dynamic symbols"))
	}
	for _, name := range needed {
		o.Needed = append(o.Needed, o.keep(name))
	}
	o.Soname, o.RunPath = o.tagText(elf.DT_SONAME), o.tagText(elf.DT_RUNPATH)
	if _, o.HasRunPath = o.tags[elf.DT_RUNPATH]; !o.HasRunPath {
		o.RPath = o.tagText(elf.DT_RPATH)
	}
	flags, flags1 := elf.DynFlag(o.tags[elf.DT_FLAGS]), elf.DynFlag1(o.tags[elf.DT_FLAGS_1])
	_, now := o.tags[elf.DT_BIND_NOW]
	o.BindNow, o.NoDefaultFolders = now || flags&elf.DF_BIND_NOW != 0 || flags1&elf.DF_1_NOW != 0, flags1&elf.DF_1_NODEFLIB != 0
	o.readNeeds()
	o.readDefinitions()
	o.readHashHeaders()
	if o.err != nil {
		return nil, o.err
	}
	return o, nil
}

// readSegments notes the loadable segments, and returns the dynamic one.
func (o *Object) readSegments() (dynamic segment) {
	word := o.wordSize()
	o.fail(o.each("segment table", o.segments, 8+6*word, func(b []byte) bool {
		s := segment{o.word(b[word:]), o.word(b[2*word:]), o.word(b[4*word:])}
		switch elf.ProgType(o.u32(b)) {
		case elf.PT_LOAD:
			o.fail(o.within("code and data", s.offset, s.size))
			o.loads = append(o.loads, s)
		case elf.PT_DYNAMIC:
			dynamic = s
		case elf.PT_INTERP:
			if o.Interpreter == "" {
				o.Interpreter = o.text(s.offset)
			}
		default:
		}
		return o.err == nil
	}))
	return dynamic
}

// Err returns the first bad read.
func (o *Object) Err() error { return o.err }

func (o *Object) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// table returns the offset of the table to which a tag points, or 0.
func (o *Object) table(tag elf.DynTag) uint64 {
	if address, found := o.tags[tag]; found {
		return o.offsetOf(address)
	}
	return 0
}

func (o *Object) offsetOf(address uint64) uint64 {
	offset, rest := o.place(address)
	if rest == 0 {
		o.fail(damaged("address %#x lies outside the file", address))
	}
	return offset
}

// from returns the bytes from an offset to the end of its page: at least one, unless the read fails.
func (o *Object) from(offset uint64) []byte {
	if offset >= o.size {
		o.fail(damaged("a table leads past its end, at %d bytes", o.size))
	}
	if o.err != nil {
		return nil
	}
	start, slot := offset&^(pageSize-1), &o.recent[offset/pageSize%recentPages]
	if *slot == nil || (*slot).start != start {
		if o.pages[start] == nil {
			p := &page{start: start}
			if p.bytes, o.err = o.read("tables", start, min(pageSize, o.size-start)); o.err != nil {
				return nil
			}
			o.pages[start] = p
		}
		*slot = o.pages[start]
	}
	return (*slot).bytes[offset-start:]
}

// number reads an integer of 1, 2, 4 or 8 bytes.
func (o *Object) number(offset, width uint64) uint64 {
	b := o.from(offset)
	if o.err == nil && uint64(len(b)) < width {
		b, o.err = o.read("tables", offset, width)
	}
	switch {
	case o.err != nil:
		return 0
	case width == 1:
		return uint64(b[0])
	case width == 2:
		return o.u16(b)
	case width == 4:
		return o.u32(b)
	}
	return o.u64(b)
}

func (o *Object) text(offset uint64) string {
	var start []byte
	for len(start) < maxString && o.err == nil {
		b := o.from(offset + uint64(len(start)))
		if end := bytes.IndexByte(b, 0); end >= 0 {
			return string(start) + string(b[:end])
		}
		start = append(start, b...)
	}
	o.fail(damaged("a name has no end"))
	return ""
}

// keep reads a name from the string table. Many entries may point at one long name, so the total is limited.
func (o *Object) keep(index uint64) string {
	name := o.text(o.strings + index)
	if o.textRead += len(name); o.textRead > maxText {
		o.fail(damaged("its names of libraries and versions pass %d bytes", maxText))
	}
	return name
}

func (o *Object) tagText(tag elf.DynTag) string {
	if index, found := o.tags[tag]; found {
		return o.keep(index)
	}
	return ""
}
