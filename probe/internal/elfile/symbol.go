package elfile

import (
	"bytes"
	"debug/elf"
	"math"
	"slices"
)

const (
	maxSymbols    = 1 << 22
	maxBloomWords = 1 << 20
	maxChain      = 1 << 12
	maxSymbolText = 64 << 20
)

// Symbol is a name to look up.
type Symbol struct {
	Name string
	// Version is nil where any will do.
	Version *VersionNeed

	hash  uint32
	index uint64
}

// Named returns a symbol of any version.
func Named(name string) Symbol {
	hash := uint32(5381)
	for i := range len(name) {
		hash = hash*33 + uint32(name[i])
	}
	return Symbol{Name: name, hash: hash}
}

type gnuHash struct {
	buckets, first, bloomWords, shift uint64
	bloomAt, bucketsAt, chainsAt      uint64
	bloom                             []byte
}

type sysvHash struct{ buckets, count, at uint64 }

func (o *Object) readHashHeaders() {
	if at := o.table(elf.DT_GNU_HASH); at != 0 {
		g := gnuHash{buckets: o.number(at, 4), first: o.number(at+4, 4), bloomWords: o.number(at+8, 4), shift: o.number(at+12, 4)}
		if g.bloomWords == 0 || g.bloomWords > maxBloomWords {
			o.fail(damaged("its hash table claims a filter of %d words", g.bloomWords))
		}
		g.bloomAt = at + 16
		g.bucketsAt = g.bloomAt + g.bloomWords*o.wordSize()
		g.chainsAt = g.bucketsAt + 4*g.buckets
		o.gnu = g
	} else if at := o.table(elf.DT_HASH); at != 0 {
		o.sysv = sysvHash{o.number(at, 4), o.number(at+4, 4), at + 8}
	}
}

func (o *Object) symbolSize() uint64 { return 8 + 2*o.wordSize() }

type entry struct {
	name, value uint64
	binding     elf.SymBind
	defined     bool
}

func (o *Object) parseSymbol(b []byte) entry {
	info, value := b[12:], b[4:]
	if o.Kind.Is64 {
		info, value = b[4:], b[8:]
	}
	return entry{o.u32(b), o.word(value), elf.ST_BIND(info[0]), o.u16(info[2:]) != uint64(elf.SHN_UNDEF)}
}

func (o *Object) symbolAt(index uint64) entry {
	offset := o.symbols + index*o.symbolSize()
	b := o.from(offset)
	if o.err == nil && uint64(len(b)) < o.symbolSize() {
		b, o.err = o.read("symbols", offset, o.symbolSize())
	}
	if o.err != nil {
		return entry{}
	}
	return o.parseSymbol(b)
}

// Undefined returns the symbols that another file must define. Weak ones need no definition.
func (o *Object) Undefined() []Symbol {
	// A GNU table leaves out the undefined symbols, and linkers put those first.
	count := min(max(o.gnu.first, o.sysv.count), maxSymbols)
	var references []uint64 // the name's offset above the symbol's index, so that they sort by name
	var index uint64
	o.fail(o.each("symbols", table{o.symbols, o.symbolSize(), count}, o.symbolSize(), func(b []byte) bool {
		if e := o.parseSymbol(b); !e.defined && e.binding == elf.STB_GLOBAL {
			references = append(references, e.name<<32|index)
		}
		index++
		return true
	}))
	slices.Sort(references)
	symbols, names, total := make([]Symbol, 0, len(references)), window{Object: o}, 0
	for _, r := range references {
		symbol := Named(names.name(o.strings + r>>32))
		if symbol.index = r & math.MaxUint32; o.versym != 0 {
			symbol.Version = o.needs[o.number(o.versym+2*symbol.index, 2)&^versionHidden]
		}
		if total += len(symbol.Name); o.err != nil || total > maxSymbolText {
			return nil
		}
		symbols = append(symbols, symbol)
	}
	return symbols
}

// window reads names in rising order through one buffer. They lie scattered over megabytes, which are not worth keeping.
type window struct {
	*Object
	start, end uint64
	buffer     [pageSize]byte
}

func (w *window) name(offset uint64) string {
	for range 2 {
		if offset >= w.start && offset < w.end {
			if name, _, whole := bytes.Cut(w.buffer[offset-w.start:w.end-w.start], []byte{0}); whole {
				return string(name)
			}
		}
		n, _ := w.r.ReadAt(w.buffer[:], int64(min(offset, w.size))) // text reports a failure
		w.start, w.end = offset, offset+uint64(n)
	}
	return w.text(offset)
}

// HasFilter reports whether the file can turn most names down without a read.
func (o *Object) HasFilter() bool { return o.gnu.buckets > 0 }

// Defines reports whether the file defines a symbol. It trusts an equal 32-bit hash, which spares it the file's
// megabytes of names, and can only err towards yes.
func (o *Object) Defines(symbol *Symbol) bool { return o.find(symbol, false) != 0 }

// Uint32 returns the value of a constant that the file exports.
func (o *Object) Uint32(name string) (uint32, bool) {
	symbol := Named(name)
	index := o.find(&symbol, true)
	if index == 0 {
		return 0, false
	}
	value := o.number(o.offsetOf(o.symbolAt(index).value), 4)
	return uint32(value), o.err == nil
}

func (o *Object) find(symbol *Symbol, compareNames bool) uint64 {
	if o.gnu.buckets > 0 {
		// Chains drop the hash's last bit, for which the choice among several buckets makes up.
		return o.findGNU(symbol, compareNames || o.gnu.buckets == 1)
	}
	if o.sysv.buckets > 0 {
		return o.findSysV(symbol)
	}
	return 0
}

func (o *Object) isDefinitionOf(index uint64, name string) bool {
	e := o.symbolAt(index)
	return e.defined && e.binding != elf.STB_LOCAL && o.text(o.strings+e.name) == name
}

func (o *Object) findGNU(symbol *Symbol, compareNames bool) uint64 {
	g, hash, word := &o.gnu, uint64(symbol.hash), o.wordSize()
	if g.bloom == nil && o.err == nil {
		g.bloom, o.err = o.read("hash table", g.bloomAt, g.bloomWords*word)
	}
	if o.err != nil {
		return 0
	}
	bit, wordShift := 8*word-1, 4+word/4
	mask := uint64(1)<<(hash&bit) | 1<<(hash>>g.shift&bit)
	if o.word(g.bloom[hash>>wordShift&(g.bloomWords-1)*word:])&mask != mask {
		return 0
	}
	start := o.number(g.bucketsAt+4*(hash%g.buckets), 4)
	for index := start; start != 0 && start >= g.first && index < start+maxChain && o.err == nil; index++ {
		link := o.number(g.chainsAt+4*(index-g.first), 4)
		if link|1 == hash|1 && o.versionFits(index, symbol.Version) && (!compareNames || o.isDefinitionOf(index, symbol.Name)) {
			return index
		}
		if link&1 != 0 {
			break
		}
	}
	return 0
}

func (o *Object) findSysV(symbol *Symbol) uint64 {
	var hash uint32
	for i := range len(symbol.Name) {
		hash = hash<<4 + uint32(symbol.Name[i])
		hash = (hash ^ hash>>24&0xf0) & 0x0fffffff
	}
	index := o.number(o.sysv.at+4*(uint64(hash)%o.sysv.buckets), 4)
	for steps := 0; index != 0 && steps < maxChain; steps++ {
		if o.isDefinitionOf(index, symbol.Name) && o.versionFits(index, symbol.Version) {
			return index
		}
		index = o.number(o.sysv.at+4*(o.sysv.buckets+index), 4)
	}
	return 0
}

// BoundOnLoad returns those of the file's undefined symbols that the loader looks up as it loads the file. Under lazy
// binding that leaves out the functions that are only called.
func (o *Object) BoundOnLoad(symbols []Symbol, lazy bool) []Symbol {
	word, used := o.wordSize(), map[uint64]bool{}
	scan := func(start, size elf.DynTag, words uint64) {
		if o.tags[size] == 0 {
			return
		}
		relocations := table{o.table(start), words * word, o.tags[size] / (words * word)}
		o.fail(o.each("relocations", relocations, words*word, func(b []byte) bool {
			if index := o.word(b[word:]) >> (6*word - 16); index != 0 && index < maxSymbols { // above 8 or 32 bits of type
				used[index] = true
			}
			return true
		}))
	}
	scan(elf.DT_RELA, elf.DT_RELASZ, 3) //nolint:misspell // ELF's own name
	scan(elf.DT_REL, elf.DT_RELSZ, 2)
	if !lazy || o.BindNow {
		words := uint64(3)
		if elf.DynTag(o.tags[elf.DT_PLTREL]) == elf.DT_REL {
			words = 2
		}
		scan(elf.DT_JMPREL, elf.DT_PLTRELSZ, words)
	}
	var bound []Symbol
	for _, symbol := range symbols {
		if used[symbol.index] {
			bound = append(bound, symbol)
		}
	}
	return bound
}
