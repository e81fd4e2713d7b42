package elfile

import (
	"bytes"
	"debug/elf"
	"math"
	"slices"
)

// Undefined returns the symbols that another file must define. Weak ones need no definition.
func (o *Object) Undefined() []Symbol {
	references := o.references()
	names := window{Object: o, buffer: scratch.Get().(*[scratchSize]byte)}
	defer scratch.Put(names.buffer)
	symbols, total := make([]Symbol, len(references)), 0
	for i, r := range references {
		name, index := names.first(references[i:]), r&math.MaxUint32
		symbols[i] = Symbol{hash: hashOf(name), index: uint32(index), owner: o}
		if len(o.needs) > 0 && o.versym != 0 {
			symbols[i].Version = o.needs[o.number(o.versym+2*index, 2)&^versionHidden]
		}
		if total += len(name); total > maxSymbolText {
			o.fail(damaged("the names of the symbols that it needs pass %d bytes", maxSymbolText))
		}
		if o.err != nil {
			return nil
		}
	}
	return symbols
}

// references lists the undefined symbols, each as its name's offset above its index, so that they sort by name.
func (o *Object) references() []uint64 {
	// A GNU table leaves out the undefined symbols, and linkers put those first.
	count := min(max(o.gnu.first, o.sysv.count), maxSymbols)
	var references []uint64
	var index uint64
	o.fail(o.each("symbols", table{o.symbols, o.symbolSize(), count}, o.symbolSize(), func(b []byte) bool {
		if e := o.parseSymbol(b); !e.defined && e.binding == elf.STB_GLOBAL {
			references = append(references, e.name<<32|index)
		}
		index++
		return true
	}))
	slices.Sort(references)
	return references
}

// window reads names in rising order through one buffer. They lie scattered over megabytes, which are not worth keeping.
type window struct {
	*Object
	start, end uint64
	buffer     *[scratchSize]byte
}

// first returns the name of the first reference, until the next call. One read also takes the names that follow closely.
func (w *window) first(references []uint64) []byte {
	// Copying a gap of worthCopying bytes costs as much as another read.
	const worthCopying, longName = 2 << 10, 512
	offset := w.strings + references[0]>>32
	if name, whole := w.held(offset); whole {
		return name
	}
	var last uint64
	for _, r := range references[1:] {
		next := r>>32 - references[0]>>32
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
