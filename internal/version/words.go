package version

import "strings"

// InWords writes a range for a sentence: "3.6 to 3.9", "8.0 or later".
func InWords(versionRange string) string {
	alternatives := strings.Split(versionRange, " || ")
	for i, text := range alternatives {
		switch {
		case strings.Contains(text, ","):
		case strings.HasPrefix(text, ">="):
			text = text[2:] + " or later"
		case strings.HasPrefix(text, "<="):
			text = text[2:] + " or earlier"
		case strings.HasPrefix(text, "<"):
			text = "below " + text[1:]
		}
		alternatives[i] = strings.ReplaceAll(strings.TrimPrefix(text, "=="), " - ", " to ")
	}
	return strings.Join(alternatives, " or ")
}
