package report

import (
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

// pageWidth is the most columns that a line of text takes, but for a web address or a shell word, which stay whole.
const pageWidth = 80

// wrap escapes text and breaks it into lines of at most width columns.
func wrap(text string, width int) []string {
	var words []string
	for _, word := range strings.Fields(printable(text)) {
		words = append(words, breakWord(word, width)...)
	}
	return fill(words, width)
}

// wrapCommand escapes a shell command and breaks it with backslashes, so that it can still be pasted.
func wrapCommand(command string, width int) []string {
	const indent, continuation = "  ", ` \`
	command = printable(command)
	if twwidth.WidthNoCache(command) <= width {
		return []string{command}
	}
	lines := fill(shellWords(command), width-len(indent)-len(continuation))
	for i := 1; i < len(lines); i++ {
		lines[i-1] += continuation
		lines[i] = indent + lines[i]
	}
	return lines
}

// fill puts as many words on each line as fit.
func fill(words []string, width int) []string {
	var lines []string
	used := 0
	for _, word := range words {
		size := twwidth.WidthNoCache(word)
		if len(lines) > 0 && used+1+size <= width {
			lines[len(lines)-1] += " " + word
			used += 1 + size
		} else {
			lines = append(lines, word)
			used = size
		}
	}
	return lines
}

// breakWord cuts a word that is wider than a line, after a slash where it can.
func breakWord(word string, width int) []string {
	if len(word) <= width || isURL(word) {
		return []string{word}
	}
	var parts []string
	start, used := 0, 0
	for i, r := range word {
		size := twwidth.Width(string(r))
		for used+size > width && start < i {
			end := i
			if slash := strings.LastIndexByte(word[start:i], '/'); slash > 0 {
				end = start + slash + 1
			}
			parts = append(parts, word[start:end])
			start, used = end, twwidth.WidthNoCache(word[end:i])
		}
		used += size
	}
	return append(parts, word[start:])
}

// shellWords splits a command at the spaces where a line may be continued: not in quotes, and not in a comment.
func shellWords(command string) []string {
	var words []string
	var quote byte
	start := 0
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\\' && quote != '\'':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '#' && i == start:
			return append(words, command[start:])
		case c == ' ':
			if i > start {
				words = append(words, command[start:i])
			}
			start = i + 1
		}
	}
	if start < len(command) {
		words = append(words, command[start:])
	}
	return words
}
