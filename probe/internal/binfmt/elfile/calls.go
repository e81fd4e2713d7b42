package elfile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
)

const (
	maxFunctions = 1 << 20
	maxPointers  = 1 << 20
	maxCode      = 64 << 20 // of all the functions that one question reads
	// execSlot is Py_mod_exec, which comes before the address of a function that sets a module up.
	execSlot = 2
)

// code is what is needed to follow calls in a file for x86-64.
type code struct {
	*Object
	// starts holds the functions' addresses, in order, and pointers what the loader will write at an address.
	starts   []uint64
	pointers map[uint64]uint64
}

// SetUpUses reports whether the code that sets a Python module up, from the exported function entry on, uses a string
// constant. It takes whatever looks like a call for one, so it errs towards yes, and misses calls through tables.
// followed is false for a processor besides x86-64, and for a file that does not say where its functions begin.
func (o *Object) SetUpUses(entry, text string) (uses, followed bool) {
	symbol := Named(entry)
	c, index := code{Object: o}, o.find(&symbol, true)
	if elf.Machine(o.Kind.Machine) != elf.EM_X86_64 || !o.Kind.Is64 || index == 0 || !c.readStarts() {
		return false, false
	}
	queue := append(c.readPointers(), o.symbolAt(index).value)
	seen, total := map[int]bool{}, uint64(0)
	for ; len(queue) > 0 && total < maxCode; queue = queue[1:] {
		target := c.through(queue[0])
		at, exact := slices.BinarySearch(c.starts, target)
		if !exact {
			at--
		}
		if at < 0 || at == len(c.starts)-1 {
			if string(c.bytesAt(target, uint64(len(text)))) == text {
				return true, true
			}
		} else if !seen[at] {
			body := c.bytesAt(c.starts[at], min(c.starts[at+1]-c.starts[at], maxCode))
			seen[at], total = true, total+uint64(len(body))
			queue = appendTargets(queue, body, c.starts[at])
		}
	}
	return false, total < maxCode && o.err == nil
}

// readStarts reads the unwinder's index of functions, and adds the end of the code as the last.
func (c *code) readStarts() bool {
	const usualEncodings, headerSize = "\x01\x1b\x03\x3b", 12
	offset, size, found, _ := c.Section(".eh_frame_hdr")
	text, textSize, hasText, _ := c.Section(".text")
	if !found || !hasText || size <= headerSize || size > 8*maxFunctions {
		return false
	}
	b, err := c.read("index of functions", uint64(offset), uint64(size))
	if err != nil || !bytes.HasPrefix(b, []byte(usualEncodings)) {
		return false
	}
	base, end := c.addressOf(uint64(offset)), c.addressOf(uint64(text))+uint64(textSize)
	for b = b[headerSize:]; len(b) >= 8; b = b[8:] {
		// The stubs before the code count as one function there, which would call everything.
		if start := displaced(base, b); start >= end-uint64(textSize) && start < end {
			c.starts = append(c.starts, start)
		}
	}
	c.starts = append(c.starts, end)
	return len(c.starts) > 1 && slices.IsSorted(c.starts)
}

// readPointers notes the relocations that point into the file, and returns the functions in a module's slots.
func (c *code) readPointers() (slots []uint64) {
	const size = 24
	c.pointers = map[uint64]uint64{}
	for start, length := range map[elf.DynTag]elf.DynTag{elf.DT_RELA: elf.DT_RELASZ, elf.DT_JMPREL: elf.DT_PLTRELSZ} { //nolint:misspell // ELF's own name
		c.fail(c.each("relocations", table{c.table(start), size, min(c.tags[length]/size, maxPointers)}, size, func(b []byte) bool {
			at, target := c.u64(b), c.u64(b[16:])
			if index := c.u64(b[8:]) >> 32; index != 0 {
				target += c.symbolAt(index).value
			}
			if c.pointers[at] = target; target >= c.starts[0] && target < c.starts[len(c.starts)-1] {
				if offset, _ := c.place(at - 8); offset != 0 && c.number(offset, 8) == execSlot {
					slots = append(slots, target)
				}
			}
			return true
		}))
	}
	return slots
}

// through returns where a pointer or a stub at an address leads, or else the address.
func (c *code) through(address uint64) uint64 {
	const stubSize, jump = 12, "\xff\x25"
	if address < c.starts[0] {
		stub := c.bytesAt(address, stubSize)
		if at := bytes.Index(stub, []byte(jump)); at >= 0 && at+6 <= len(stub) {
			address = displaced(address+uint64(at)+6, stub[at+2:])
		}
	}
	if target, found := c.pointers[address]; found {
		return target
	}
	return address
}

// appendTargets adds the addresses that a function calls, jumps far to or loads.
func appendTargets(targets []uint64, body []byte, start uint64) []uint64 {
	for i := 1; i+4 <= len(body); i++ {
		last, before := body[i-1], body[max(i-2, 0)]
		direct := last == 0xe8 || last == 0xe9 || before == 0x0f && last&0xf0 == 0x80
		relative := last&0xc7 == 0x05 && (before == 0x8d || before == 0x8b || before == 0xff)
		if !direct && !relative {
			continue
		}
		if target := displaced(start+uint64(i)+4, body[i:]); target-start >= uint64(len(body)) {
			targets = append(targets, target)
		}
	}
	return targets
}

func displaced(base uint64, b []byte) uint64 {
	return base + uint64(int32(binary.LittleEndian.Uint32(b)))
}

// place returns an address's offset and how many bytes of its segment follow, or zeros.
func (o *Object) place(address uint64) (offset, rest uint64) {
	for _, s := range o.loads {
		if address >= s.address && address-s.address < s.size {
			return s.offset + address - s.address, s.size - (address - s.address)
		}
	}
	return 0, 0
}

func (o *Object) addressOf(offset uint64) uint64 {
	for _, s := range o.loads {
		if offset >= s.offset && offset-s.offset < s.size {
			return s.address + offset - s.offset
		}
	}
	return 0
}

// bytesAt returns at most length bytes, and none from outside the file.
func (o *Object) bytesAt(address, length uint64) []byte {
	offset, rest := o.place(address)
	if length = min(length, rest); length == 0 {
		return nil
	}
	if b := o.from(offset); uint64(len(b)) >= length {
		return b[:length]
	}
	b, err := o.read("code and data", offset, length)
	o.fail(err)
	return b
}
