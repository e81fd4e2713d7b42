package report

import (
	"strconv"
	"strings"
	"unicode"
)

// isHidden reports whether a terminal or a browser would act on r, or not show it: control codes, bidi marks and the like.
func isHidden(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// printable returns s as one line, with each hidden character spelled out, as in \x1b.
func printable(s string) string {
	var out strings.Builder
	for _, r := range s {
		switch {
		case r == '\t':
			out.WriteByte(' ')
		case isHidden(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// markdownText returns s as one line that Markdown shows literally, wherever in a line or a table it stands.
func markdownText(s string) string {
	runes := []rune(strings.TrimSpace(printable(s)))
	var out strings.Builder
	for i, r := range runes {
		if isMarkup(runes, i) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return strings.ReplaceAll(out.String(), "<", "&lt;")
}

func isMarkup(text []rune, i int) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (unicode.IsLetter(text[i]) || unicode.IsDigit(text[i]))
	}
	switch text[i] {
	case '\\', '`', '*', '[', ']', '>', '&', '|', '~', '$', '#':
		return true
	case '_':
		return !inWord(i-1) || !inWord(i+1)
	case '-', '+', '=':
		return i == 0
	case '.', ')': // "1. " starts a list
		return i > 0 && !inWord(i+1) && strings.TrimLeft(string(text[:min(i, 10)]), "0123456789") == ""
	}
	return false
}

// markdownLink links to a web address, and shows anything else as text.
func markdownLink(target string) string {
	if isURL(target) && target == printable(target) && !strings.ContainsAny(target, " <>`") {
		return "<" + target + ">"
	}
	return markdownText(target)
}

// codeFence returns a fence that nothing in code can close.
func codeFence(code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += fence
	}
	return fence
}

func isURL(s string) bool {
	return strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://")
}
