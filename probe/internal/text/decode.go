package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// ErrBinary is returned for bytes that are text in no supported encoding.
var ErrBinary = errors.New("binary data, not text")

// sampleSize is how much of a file decides its encoding.
const sampleSize = 1024

func decode(raw []byte) (string, error) {
	var s string
	switch order := utf16Order(raw); {
	case order != nil:
		s = fromUTF16(raw, order)
	case isBinary(string(raw[:min(len(raw), sampleSize)])):
		return "", ErrBinary
	case utf8.Valid(raw):
		s = string(raw)
	default:
		s = fromLatin1(raw)
	}
	if isBinary(s) {
		return "", ErrBinary
	}
	return strings.TrimPrefix(s, "\ufeff"), nil
}

// utf16Order is nil unless there is a byte order mark, or every other byte is zero as it is in Latin text.
func utf16Order(raw []byte) binary.ByteOrder {
	sample := raw[:min(len(raw), sampleSize)]
	var zeros [2]int
	for i, b := range sample {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case bytes.HasPrefix(raw, []byte{0xff, 0xfe}), zeros[1] > len(sample)/4 && zeros[0] < zeros[1]:
		return binary.LittleEndian
	case bytes.HasPrefix(raw, []byte{0xfe, 0xff}), zeros[0] > len(sample)/4 && zeros[1] < zeros[0]:
		return binary.BigEndian
	}
	return nil
}

func fromUTF16(raw []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = order.Uint16(raw[2*i:])
	}
	return string(utf16.Decode(units))
}

// fromLatin1 keeps valid UTF-8 sequences, since a pasted file may mix the two.
func fromLatin1(raw []byte) string {
	out := make([]byte, 0, len(raw))
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if size == 1 {
			r = rune(raw[0])
		}
		out, raw = utf8.AppendRune(out, r), raw[size:]
	}
	return string(out)
}

func isBinary(s string) bool {
	sample := s[:min(len(s), sampleSize)]
	controls := 0
	for _, b := range []byte(sample) {
		if b < ' ' && strings.IndexByte("\t\n\r\f\a\x1b", b) < 0 {
			controls++
		}
	}
	return controls > 1+len(sample)/20 || strings.Contains(s, "\x00")
}
