package savedreport

import (
	"bytes"
	"encoding/binary"
)

// A pooled line is written as this byte, which JSON never holds, and a 16-bit number.
const (
	pooledMark      = 0
	pooledSize      = 3
	maxPooled       = 1 << 16
	maxPooledLength = 256
)

// linePool stores once the lines that reports share, for the case where thousands are unfinished at the same time.
type linePool struct {
	numbers map[string]uint16
	lines   []string
}

// shorten appends a line, or its number.
func (p *linePool) shorten(packed, line []byte) []byte {
	number, known := p.numbers[string(line)]
	// A UUID is never seen again, and would use up the numbers.
	if !known && len(line) > pooledSize && len(line) <= maxPooledLength && len(p.lines) < maxPooled && !isOwnFact(line) {
		number, known = uint16(len(p.lines)), true
		p.lines = append(p.lines, string(line))
		p.numbers[p.lines[number]] = number
	}
	if known {
		return binary.LittleEndian.AppendUint16(append(packed, pooledMark), number)
	}
	return append(append(packed, bytes.TrimLeft(line, "\x00")...), '\n')
}

func isOwnFact(line []byte) bool {
	return bytes.HasPrefix(line, []byte(`"uuid"`)) || bytes.HasPrefix(line, []byte(`"memory_free`)) || bytes.HasPrefix(line, []byte(`"host"`))
}

// expand appends the lines that were shortened.
func (p *linePool) expand(text, packed []byte) []byte {
	for len(packed) > 0 {
		size := pooledSize
		if packed[0] == pooledMark {
			text = append(append(text, p.lines[binary.LittleEndian.Uint16(packed[1:])]...), '\n')
		} else {
			size = bytes.IndexByte(packed, '\n') + 1
			text = append(text, packed[:size]...)
		}
		packed = packed[size:]
	}
	return text
}
