// Package text turns a file as people save it into clean text, once, ahead of every format.
package text

import (
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"envcheck/internal/charset"
)

// Prompt is what Clean leaves of every shell prompt, so that a format can tell a command from its output.
const Prompt = "$ "

// maxLines bounds the time that a file of very short lines can take.
const maxLines = 1_000_000

// Clean decodes raw and strips what terminals, logs and Markdown add. Every line keeps its number and its indentation.
func Clean(raw []byte) (string, error) {
	s, err := charset.Decode(raw)
	if err != nil {
		return "", err
	}
	if strings.Contains(s, "\r") {
		s = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(s)
	}
	if strings.HasPrefix(s, "{") && json.Valid([]byte(s)) {
		return s, nil // its strings are data
	}
	if strings.Count(s, "\n") > maxLines {
		return "", fmt.Errorf("more than %d lines, which is the limit", maxLines)
	}
	var out strings.Builder
	out.Grow(len(s) + 1)
	for line := range strings.Lines(s) {
		out.WriteString(unwrap(plain(strings.TrimSuffix(line, "\n"))))
		out.WriteByte('\n')
	}
	return out.String(), nil
}

// Lines yields each line that is not blank, trimmed, with its number.
func Lines(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(s) {
			number++
			if line = strings.TrimSpace(line); line != "" && !yield(number, line) {
				return
			}
		}
	}
}

// terminalCode matches colours, cursor moves and window titles.
var terminalCode = LazyRegexp(`\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\)|[()][A-Z0-9])`)

// plain drops terminal codes and invisible characters, and gives look-alikes their ASCII form.
func plain(line string) string {
	if !strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
		return line
	}
	if strings.Contains(line, "\x1b") {
		line = terminalCode().ReplaceAllString(line, "")
	}
	return strings.Map(plainRune, strings.ReplaceAll(line, "\t", "    "))
}

func plainRune(r rune) rune {
	switch {
	case r >= ' ' && r <= '~':
		return r
	case r >= '！' && r <= '～':
		return r - '！' + '!'
	case r == '‘', r == '’':
		return '\''
	case r == '“', r == '”':
		return '"'
	case r == '\u2010', r == '\u2011', r == '\u2212':
		return '-'
	case unicode.IsSpace(r), r == unicode.ReplacementChar: // a stray byte must not join two columns
		return ' '
	case unicode.IsControl(r), unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}

// LazyRegexp compiles a pattern on first use, since start-up time matters.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
