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

// nesting returns the greatest depth of brackets and dotted keys in a TOML text.
func nesting(text string) int {
	deepest, brackets, dots := 0, 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '#':
			i = skipTo(text, i, "\n", false) - 1
		case '"', '\'':
			quote := text[i : i+1]
			if strings.HasPrefix(text[i:], quote+quote+quote) {
				quote = text[i : i+3]
			}
			i = skipTo(text, i+len(quote), quote, text[i] == '"') + len(quote) - 1
		case '[', '{':
			brackets++
		case ']', '}':
			brackets = max(0, brackets-1)
		case '.':
			dots++
		case '\n', ',':
			dots = 0
		}
		deepest = max(deepest, brackets+dots)
	}
	return deepest
}

// skipTo returns the index of the next end at or after from, or the length of text.
func skipTo(text string, from int, end string, escapes bool) int {
	for i := from; i < len(text); i++ {
		if escapes && text[i] == '\\' {
			i++
		} else if strings.HasPrefix(text[i:], end) {
			return i
		}
	}
	return len(text)
}
