package bugreport

import (
	"strings"

	"envcheck/probe/internal/text"
)

// line is a line of the report, with a lower-case copy at the same offsets.
type line struct {
	text, lower string
}

func newLine(text string) line { return line{text, lowerASCII(text)} }

// without blanks some spans, each a start and an end.
func (l line) without(spans [][]int) line {
	if len(spans) == 0 {
		return l
	}
	text := []byte(l.text)
	for _, span := range spans {
		for i := span[0]; i < span[1]; i++ {
			text[i] = ' '
		}
	}
	return newLine(string(text))
}

func (l line) withoutNoise() line {
	for _, noise := range known().Noise {
		if strings.Contains(l.lower, noise.Has) {
			spans := noise.regexp().FindAllStringSubmatchIndex(l.text, -1)
			for _, span := range spans {
				if len(span) > 2 {
					span[1] = span[2] // the group is kept
				}
			}
			l = l.without(spans)
		}
	}
	return l
}

// withoutHints drops the brackets in which a template explains a field: "Version (if compiling from source):".
func (l line) withoutHints() line {
	var spans [][]int
	open := -1
	for i := range len(l.text) {
		switch l.text[i] {
		case '(':
			open = i
		case ')':
			if open > 0 && at(l.text, runEnd(l.text, i+1, isOneOf("*? "))) == ':' && !text.HasDigit(l.text[open:i]) {
				spans = append(spans, []int{open, i + 1})
			}
			open = -1
		}
	}
	return l.without(spans)
}

// head is the offset of the first word, after any bullet, number, emphasis or tag of a log.
func (l line) head() int {
	i := runEnd(l.text, 0, func(c byte) bool { return !isAlnum(c) && c < 0x80 })
	if n := runEnd(l.text, i, isDigit); n > i && strings.IndexByte(".)", at(l.text, n)) >= 0 && at(l.text, n+1) == ' ' {
		i = runEnd(l.text, n, func(c byte) bool { return !isAlnum(c) })
	}
	for _, bullet := range []string{"• ", "│ "} {
		if strings.HasPrefix(l.text[i:], bullet) {
			i += len(bullet)
		}
	}
	return i
}

// withoutComments drops HTML comments, in which templates keep their examples. open says whether one has begun.
func withoutComments(text string, open *bool) string {
	if !*open && !strings.Contains(text, "<!--") {
		return text
	}
	var kept strings.Builder
	for found := true; found; {
		var before string
		if *open {
			_, text, found = strings.Cut(text, "-->")
		} else {
			before, text, found = strings.Cut(text, "<!--")
			kept.WriteString(before)
		}
		*open = *open != found
	}
	return strings.TrimSpace(kept.String())
}

func cells(row string) []string {
	return strings.Split(strings.Trim(row, "| "), "|")
}
