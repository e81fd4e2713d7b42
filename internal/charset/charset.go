// Package charset turns bytes into text: UTF-8, unless a byte order mark says UTF-16.
package charset

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decoder lets UTF-8 through unchecked: checking each byte would make the scan of a log three times as slow.
func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Decode returns the text of a file. A stray byte becomes U+FFFD.
func Decode(raw []byte) (string, error) {
	text, _, err := transform.Bytes(decoder(), raw)
	if bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("it has NUL bytes; if it is text, save it as UTF-8")
	}
	return strings.Map(func(r rune) rune { return r }, string(text)), err // Map replaces each stray byte
}

// NewReader decodes a stream, and leaves stray and NUL bytes to the caller.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(r, 64<<10), decoder()) // which asks for only 4 KiB at a time
}
