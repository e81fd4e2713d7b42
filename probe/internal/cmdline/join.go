package cmdline

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Join writes words as a line that a shell would split into them.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		// Quote takes NAME=value for an assignment, which only the first word can be.
		if bare := strings.ReplaceAll(word, "=", "_"); i > 0 && isPlain(bare) {
			quoted[i] = word
		} else if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			quoted[i] = strconv.Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}

func isPlain(word string) bool {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	return err == nil && quoted == word
}
