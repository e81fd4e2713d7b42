// Package names gives every package the name that it has on PyPI.
package names

import (
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"envcheck/data"
)

type vocabulary struct {
	Alias map[string]string
}

var load = sync.OnceValue(func() vocabulary {
	var v vocabulary
	if _, err := toml.DecodeFS(data.Files, "probe/names.toml", &v); err != nil {
		panic(err) // embedded, and decoded by every test
	}
	return v
})

// Package returns the normalised PyPI name for a name as pip or conda spells it.
func Package(name string) string {
	normal := Normalize(name)
	if alias, ok := load().Alias[normal]; ok {
		return alias
	}
	return normal
}

// Normalize applies PEP 503: lower case, and one hyphen for each run of separators.
func Normalize(name string) string {
	separator := func(r rune) bool { return r == '-' || r == '_' || r == '.' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), separator), "-")
}
