package dataset

import "strings"

// Words is a list written as one string, with spaces between its items.
type Words string

// List returns the items.
func (w Words) List() []string { return strings.Fields(string(w)) }

// Has reports whether word is an item.
func (w Words) Has(word string) bool {
	for item := range strings.FieldsSeq(string(w)) {
		if item == word {
			return true
		}
	}
	return false
}

// Admits is Has for a filter, which admits everything when it is empty.
func (w Words) Admits(word string) bool { return w == "" || w.Has(word) }
