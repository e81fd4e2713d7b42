package nesting

import "fmt"

const maxKeys, maxItems = 1_000_000, 250_000

// CheckJSON refuses a text that would take gigabytes to decode.
func CheckJSON(text string) error {
	if len(text) <= maxItems {
		return nil
	}
	if keys, items := countJSON(text); keys > maxKeys || items > maxItems {
		return fmt.Errorf("more than %d keys or %d list items, which is the limit", maxKeys, maxItems)
	}
	return nil
}

// countJSON counts list items apart from keys, since one of two bytes may decode into a large struct.
func countJSON(text string) (keys, items int) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case ':':
			keys++
			items--
		case ',', '[', '{':
			items++
		}
	}
	return keys, items
}
