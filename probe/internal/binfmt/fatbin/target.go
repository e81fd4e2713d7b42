package fatbin

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"envcheck/probe/env"
)

// target is a compute capability as an entry gives it: 86 is 8.6.
type target struct {
	number uint32
	suffix string
	// isa is a PTX entry's major and minor version, and zero for a cubin.
	isa [2]uint16
	ptx bool
}

func targetOf(entry []byte) (t target, isCode bool) {
	le := binary.LittleEndian
	kind, flags := le.Uint16(entry), le.Uint64(entry[40:])
	t = target{number: le.Uint32(entry[28:]), ptx: kind == kindPTX}
	if t.ptx {
		t.isa = [2]uint16{le.Uint16(entry[26:]), le.Uint16(entry[24:])}
	}
	if flags&flagArchSpecific != 0 {
		t.suffix = "a"
	} else if flags&flagFamilyTarget != 0 {
		t.suffix = "f"
	}
	return t, kind == kindPTX || kind == kindCubin
}

func describe(targets []target) env.KernelSet {
	slices.SortFunc(targets, func(a, b target) int { return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.suffix, b.suffix)) })
	set := env.KernelSet{Cubins: []string{}, PTX: []string{}}
	var isa [2]uint16
	for _, t := range targets {
		name := fmt.Sprintf("%d.%d%s", t.number/10, t.number%10, t.suffix)
		if !t.ptx {
			set.Cubins = append(set.Cubins, name)
			continue
		}
		set.PTX = slices.Compact(append(set.PTX, name))
		if slices.Compare(t.isa[:], isa[:]) > 0 {
			isa, set.ISA = t.isa, fmt.Sprintf("%d.%d", t.isa[0], t.isa[1])
		}
	}
	return set
}
