package solver

import "strings"

func (s *search) shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word, s.start.Target.OS == "windows")
	}
	return strings.Join(quoted, " ")
}

// quote makes a word stay one word of text. Paths, names and ranges may come from the input.
func quote(word string, windows bool) string {
	special := func(r rune) bool {
		isPlain := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("-_./:=+", r)
		return !isPlain
	}
	home, rest := "", word
	if inHome, found := strings.CutPrefix(word, "~/"); found && !windows {
		home, rest = "~/", inHome
	}
	// A line break would end the command's line in a report.
	rest = strings.Map(func(r rune) rune { return max(r, ' ') }, rest)
	switch {
	case !strings.ContainsFunc(rest, special):
		return home + rest
	case windows: // cmd and PowerShell share no way to escape these
		return `"` + strings.NewReplacer(`"`, "?", "%", "?", "$", "?", "`", "?", "!", "?", "“", "?", "”", "?", "„", "?").Replace(rest) + `"`
	}
	return home + "'" + strings.ReplaceAll(rest, "'", `'\''`) + "'"
}
