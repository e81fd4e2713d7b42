package savedreport

import (
	"bytes"
	"encoding/binary"
)

// A phrase is written as this byte, which JSON never holds, and a 16-bit number.
const (
	phraseMark = 0
	phraseSize = 3
	maxPhrases = 1 << 16
	maxPhrase  = 256
)

// phrases stores once the lines that reports share, for the case where thousands are unfinished at the same time.
type phrases struct {
	numbers map[string]uint16
	lines   []string
}

// shorten appends a line, or its number.
func (p *phrases) shorten(packed, line []byte) []byte {
	number, known := p.numbers[string(line)]
	// A UUID is never seen again, and would use up the numbers.
	if !known && len(line) > phraseSize && len(line) <= maxPhrase && len(p.lines) < maxPhrases && !isOwnFact(line) {
		number, known = uint16(len(p.lines)), true
		p.lines = append(p.lines, string(line))
		p.numbers[p.lines[number]] = number
	}
	if known {
		return binary.LittleEndian.AppendUint16(append(packed, phraseMark), number)
	}
	return append(append(packed, bytes.TrimLeft(line, "\x00")...), '\n')
}

func isOwnFact(line []byte) bool {
	return bytes.HasPrefix(line, []byte(`"uuid"`)) || bytes.HasPrefix(line, []byte(`"memory_free`)) || bytes.HasPrefix(line, []byte(`"host"`))
}

// expand appends the lines that were shortened.
func (p *phrases) expand(text, packed []byte) []byte {
	for len(packed) > 0 {
		size := phraseSize
		if packed[0] == phraseMark {
			text = append(append(text, p.lines[binary.LittleEndian.Uint16(packed[1:])]...), '\n')
		} else {
			size = bytes.IndexByte(packed, '\n') + 1
			text = append(text, packed[:size]...)
		}
		packed = packed[size:]
	}
	return text
}
