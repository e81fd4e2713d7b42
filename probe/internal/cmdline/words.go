package cmdline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"envcheck/internal/dataset"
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

// Unknown stands in a word for a part that only running the command would tell.
const Unknown = "\uE000"

// Known reports whether no word has such a part.
func Known(words ...string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, Unknown) })
}

// Show quotes words for a message.
func Show(words ...string) string {
	return fmt.Sprintf("%.200q", strings.ReplaceAll(strings.Join(words, " "), Unknown, "..."))
}

type vocabulary struct {
	Shells, Quiet, Queries, Opaque, Tidying, Logs, Deciding dataset.Words
	Notebook                                                struct{ Quiet, Running, Shown dataset.Words }
}

var known = dataset.Lazy[vocabulary]("probe/shell.toml")
