package elfile

import (
	"bytes"
	"debug/elf"
	"math"
)

// Reference is an undefined symbol: its name's hash above its index. A framework has tens of thousands, so it is small.
type Reference uint64

// Undefined returns the symbols that another file must define. Weak ones need no definition.
func (o *Object) Undefined() []Reference {
	references := o.references()
	names := window{Object: o, buffer: scratch.Get().(*[scratchSize]byte)}
	defer scratch.Put(names.buffer)
	total := 0
	for i, r := range references {
		name := names.first(references[i:])
		references[i] = Reference(hashOf(name))<<32 | r&math.MaxUint32
		if total += len(name); total > maxSymbolText {
			o.fail(damaged("the names of the symbols that it needs pass %d bytes", maxSymbolText))
		}
		if o.err != nil {
			return nil
		}
	}
	return references
}

// Symbol returns what one of the file's references asks for.
func (o *Object) Symbol(r Reference) Symbol {
	symbol := Symbol{hash: uint32(r >> 32), index: uint32(r), owner: o}
	if len(o.needs) > 0 && o.versym != 0 {
		if version := o.number(o.versym+2*uint64(symbol.index), 2) &^ versionHidden; version > versionGlobal {
			symbol.Version = o.needs[version]
		}
	}
	return symbol
}

// references lists the undefined symbols in the order of their names in the file, with that offset in the hash's place.
func (o *Object) references() []Reference {
	// A GNU table leaves out the undefined symbols, and linkers put those first.
	count := min(max(o.gnu.first, o.sysv.count), maxSymbols)
	references := make([]Reference, 0, min(o.gnu.first, o.size/o.symbolSize(), 1<<14))
	var index uint64
	o.fail(o.each("symbols", table{o.symbols, o.symbolSize(), count}, o.symbolSize(), func(b []byte) bool {
		if e := o.parseSymbol(b); !e.defined && e.binding == elf.STB_GLOBAL {
			references = append(references, Reference(e.name<<32|index))
		}
		index++
		return true
	}))
	return sortedByOffset(references)
}

// sortedByOffset is a radix sort on the upper half. Comparing would take longer than reading the names.
func sortedByOffset(references []Reference) []Reference {
	var used Reference
	for _, r := range references {
		used |= r
	}
	spare := make([]Reference, len(references))
	for shift := 32; used>>shift != 0; shift += 8 {
		var next [257]int
		for _, r := range references {
			next[r>>shift&0xff+1]++
		}
		for digit := range 256 {
			next[digit+1] += next[digit]
		}
		for _, r := range references {
			digit := r >> shift & 0xff
			spare[next[digit]] = r
			next[digit]++
		}
		references, spare = spare, references
	}
	return references
}

// window reads names in rising order through one buffer. They lie scattered over megabytes, which are not worth keeping.
type window struct {
	*Object
	start, end uint64
	buffer     *[scratchSize]byte
}

// first returns the name of the first reference, until the next call. One read also takes the names that follow closely.
func (w *window) first(references []Reference) []byte {
	// Copying a gap of worthCopying bytes costs as much as another read.
	const worthCopying, longName = 2 << 10, 512
	offset := w.strings + uint64(references[0]>>32)
	if name, whole := w.held(offset); whole {
		return name
	}
	var last uint64
	for _, r := range references[1:] {
		next := uint64(r>>32 - references[0]>>32)
		if next > last+worthCopying || next > scratchSize-longName {
			break
		}
		last = next
	}
	for _, length := range []uint64{last + longName, scratchSize} {
		n, _ := w.r.ReadAt(w.buffer[:length], int64(min(offset, w.size))) // text reports a failure
		w.start, w.end = offset, offset+uint64(n)
		if name, whole := w.held(offset); whole {
			return name
		}
	}
	return []byte(w.text(offset))
}

func (w *window) held(offset uint64) (name []byte, whole bool) {
	if offset < w.start || offset >= w.end {
		return nil, false
	}
	rest := w.buffer[offset-w.start : w.end-w.start]
	end := bytes.IndexByte(rest, 0)
	return rest[:max(end, 0)], end >= 0
}
