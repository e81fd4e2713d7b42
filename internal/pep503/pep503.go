// Package pep503 normalises package names.
package pep503

import "strings"

// Normalize returns a name in lower case, with one hyphen for each run of separators.
func Normalize(name string) string {
	separator := func(r rune) bool { return r == '-' || r == '_' || r == '.' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), separator), "-")
}
