package elfile

import (
	"debug/elf"
)

const (
	maxSymbols    = 1 << 22
	maxBloomWords = 1 << 20
	maxChain      = 1 << 12
	maxSymbolText = 64 << 20
)

// Symbol is a name to look up.
type Symbol struct {
	// Version is nil where any will do.
	Version *VersionNeed

	name        string
	hash, index uint32
	// owner is the file to read the name from, where only its hash was kept.
	owner *Object
}

// Named returns a symbol of any version.
func Named(name string) Symbol { return Symbol{name: name, hash: hashOf([]byte(name))} }

// Name returns the symbol's name. It may read the file that needs the symbol.
func (s *Symbol) Name() string {
	if o := s.owner; o != nil {
		s.name, s.owner = o.text(o.strings+o.symbolAt(uint64(s.index)).name), nil
	}
	return s.name
}

// hashOf is the GNU hash, h*33 + c. Four bytes a step keep each multiplication from waiting for the last.
func hashOf(name []byte) uint32 {
	hash := uint32(5381)
	for ; len(name) >= 4; name = name[4:] {
		hash = hash*(33*33*33*33) + uint32(name[0])*(33*33*33) + uint32(name[1])*(33*33) + uint32(name[2])*33 + uint32(name[3])
	}
	for _, c := range name {
		hash = hash*33 + uint32(c)
	}
	return hash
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
	start := o.hashWord(g.bucketsAt + 4*uint64(symbol.hash%uint32(g.buckets)))
	for index := start; start != 0 && start >= g.first && index < start+maxChain && o.err == nil; index++ {
		link := o.hashWord(g.chainsAt + 4*(index-g.first))
		if link|1 == hash|1 && o.versionFits(index, symbol.Version) && (!compareNames || o.isDefinitionOf(index, symbol.Name())) {
			return index
		}
		if link&1 != 0 {
			break
		}
	}
	return 0
}

// hashWord is number for a bucket or a link. Those are most of all reads, and nearly always on a page that is at hand.
func (o *Object) hashWord(offset uint64) uint64 {
	if p := o.recent[offset/pageSize%recentPages]; p != nil && offset >= p.start && offset-p.start+4 <= uint64(len(p.bytes)) {
		return o.u32(p.bytes[offset-p.start:])
	}
	return o.number(offset, 4)
}

func (o *Object) findSysV(symbol *Symbol) uint64 {
	var hash uint32
	name := symbol.Name()
	for i := range len(name) {
		hash = hash<<4 + uint32(name[i])
		hash = (hash ^ hash>>24&0xf0) & 0x0fffffff
	}
	index := o.number(o.sysv.at+4*(uint64(hash)%o.sysv.buckets), 4)
	for steps := 0; index != 0 && steps < maxChain; steps++ {
		if o.isDefinitionOf(index, name) && o.versionFits(index, symbol.Version) {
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
		if used[uint64(symbol.index)] {
			bound = append(bound, symbol)
		}
	}
	return bound
}
