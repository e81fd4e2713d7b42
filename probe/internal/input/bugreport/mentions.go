package bugreport

import "strings"

// phraseKind is what a phrase does to the versions around it.
type phraseKind int

const (
	neutral        phraseKind = iota
	adviceFromHere            // "try"
	adviceInClause            // "works"
	clauseStart               // "but"
)

// mentionMask marks the bytes of a lower-case line that lie in advice or in an error's prose.
func mentionMask(s string) []bool {
	marks := make([]bool, len(s)+1)
	start, from := 0, -1
	closeClause := func(end int) {
		for i := from; i >= 0 && i < end; i++ {
			marks[i] = true
		}
		start, from = end, -1
	}
	for i := 0; i < len(s); {
		end := wordEnd(s, i)
		if !isLetter(s[i]) {
			if s[i] == '(' && from < 0 || s[i] == ')' && at(s, start) == '(' || strings.IndexByte(".;!?", s[i]) >= 0 && at(s, end) == ' ' && !strings.HasSuffix(s[:i], "e.g") {
				closeClause(i)
			}
			i = end
			continue
		}
		if isErrorHead(s[i:end], at(s, end)) {
			closeClause(i)
			from = i
			break
		}
		found, phraseEnd := known().phraseKinds.longest(s, i)
		switch {
		case found == clauseStart:
			closeClause(i)
		case found == adviceInClause:
			from = start
		case found == adviceFromHere && from < 0:
			from = i
		}
		i = max(end, phraseEnd)
	}
	closeClause(len(s))
	return marks
}

func isErrorHead(word string, next byte) bool {
	return (next == ':' || next == ']') &&
		(strings.HasSuffix(word, "error") || strings.HasSuffix(word, "warning") || strings.HasSuffix(word, "exception"))
}
