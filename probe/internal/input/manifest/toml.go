package manifest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"envcheck/internal/nesting"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/secrets"
	"envcheck/probe/internal/text"
)

const maxTOMLValues = 250_000

// isTOML reports whether a text starts with a table or a key, and has a line that starts with one of the marks.
func isTOML(content string, marks ...string) bool {
	line := firstLine(content)
	key, rest := pkgspec.CutName(line)
	starts := strings.HasPrefix(line, "[") && !strings.Contains(line, "] ") || strings.Contains(line, "] #") ||
		key != "" && strings.HasPrefix(strings.TrimSpace(rest), "=")
	return starts && hasLine(content, marks...)
}

// decodeTOML decodes a part of the document that starts at the given line.
func (d *manifest) decodeTOML(part string, line int, into any) error {
	if nesting.TOML(part) > maxNesting {
		return fmt.Errorf("%s: it is nested more than %d deep, which is the limit", d.Source(line), maxNesting)
	}
	if strings.Count(part, "=")+strings.Count(part, ",") > maxTOMLValues {
		return fmt.Errorf("%s: more than %d values, which is the limit", d.Name, maxTOMLValues)
	}
	_, err := toml.Decode(part, into)
	if parse, ok := errors.AsType[toml.ParseError](err); ok {
		return fmt.Errorf("%s: malformed TOML: %s", d.Source(line+parse.Position.Line-1), parse.Message)
	}
	if err != nil {
		// A value of the wrong type has its line only in the message.
		within := 1
		_, _ = fmt.Sscanf(err.Error(), "toml: line %d", &within)
		_, key, _ := strings.Cut(err.Error(), `last key "`)
		key, _, _ = strings.Cut(key, `"`)
		return fmt.Errorf("%s: %s has a value of the wrong type", d.Source(line+within-1), secrets.Excerpt(key))
	}
	return nil
}

// eachTable cuts a lock file before each header, so that the parser holds one package at a time and each has its line.
func (d *manifest) eachTable(header string, read func(part string, line int) error) error {
	content := withoutCommand(d.Text)
	if strings.Count(content, header) > document.MaxEntries {
		return d.TooMany()
	}
	start, startLine, offset, number := 0, 1, 0, 1
	inString := false
	for line := range strings.Lines(content) {
		if !inString && strings.HasPrefix(strings.TrimLeft(line, " "), header) {
			if err := read(content[start:offset], startLine); err != nil {
				return err
			}
			start, startLine = offset, number
		}
		inString = inString != (strings.Count(line, `"""`)%2 == 1)
		offset, number = offset+len(line), number+1
	}
	return read(content[start:], startLine)
}

// lineIndex finds the first line on which a key or a quoted string stands, which the parsers do not tell.
type lineIndex map[string]int

func indexLines(content string) lineIndex {
	lines := lineIndex{}
	note := func(word string, number int) {
		if _, seen := lines[word]; !seen {
			lines[word] = number
		}
	}
	for number, line := range text.Lines(content) {
		if line[0] == '#' {
			continue
		}
		key, _ := pkgspec.CutName(line)
		note(key, number)
		for _, quote := range []string{`"`, `'`} {
			inside := false
			for piece := range strings.SplitSeq(line, quote) {
				if inside {
					note(strings.TrimSuffix(piece, `\`), number)
				}
				inside = !inside
			}
		}
	}
	return lines
}

func (l lineIndex) of(word string) int {
	word, _, _ = strings.Cut(word, `"`)
	return max(l[word], 1)
}

// oneOrMany returns the values of a key that takes a value or a list of them.
func oneOrMany(value any) []any {
	switch many := value.(type) {
	case nil:
		return nil
	case []any:
		return many
	case []map[string]any:
		values := make([]any, len(many))
		for i, table := range many {
			values[i] = table
		}
		return values
	}
	return []any{value}
}

// field returns a string out of a table, or "".
func field(table any, key string) string {
	fields, _ := table.(map[string]any)
	value, _ := fields[key].(string)
	return value
}
