package tables

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// asSaved decodes a file as editors save it: with a byte order mark, in UTF-16 or Latin-1, with pasted no-break spaces.
func asSaved(raw []byte) string {
	fallback := unicode.UTF8.NewDecoder()
	if !utf8.Valid(raw) {
		fallback = charmap.Windows1252.NewDecoder()
	}
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(fallback), raw)
	return strings.NewReplacer("\u00a0", " ", "\r\n", "\n", "\r", "\n").Replace(string(decoded))
}
