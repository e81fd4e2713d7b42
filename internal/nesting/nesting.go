// Package nesting measures a text before a parser whose work grows with depth is given it.
package nesting

import "strings"

// TOML returns the greatest depth of brackets and dotted keys in a TOML text.
func TOML(text string) int {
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
