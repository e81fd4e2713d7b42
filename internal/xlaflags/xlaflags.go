// Package xlaflags splits XLA_FLAGS as XLA's parse_flags_from_env.cc does.
package xlaflags

import "strings"

// Variable is the one that holds the flags, or the name of a file of them.
const Variable = "XLA_FLAGS"

const blanks = " \t\r\n"

// Flag is one flag. Name has its dashes.
type Flag struct {
	Name, Value string
	Quoted      bool
}

// NamesFile reports whether XLA takes the variable's value for the name of a file.
func NamesFile(value string) bool {
	return value != "" && !strings.HasPrefix(strings.TrimLeft(value, blanks), "-")
}

// Split returns the flags, and the text that XLA drops: all from the first word that is no flag.
func Split(text string) (flags []Flag, dropped string) {
	for {
		if text = strings.TrimLeft(text, blanks); !strings.HasPrefix(text, "-") {
			return flags, text
		}
		end := strings.IndexAny(text, blanks)
		if end < 0 {
			end = len(text)
		}
		name, value, _ := strings.Cut(text[:end], "=")
		if name == "--" { // it ends the flags, and leaves itself over
			return append(flags, Flag{Name: name}), ""
		}
		flag := Flag{Name: name, Value: value, Quoted: strings.IndexAny(value, `"'`) == 0}
		if flag.Quoted {
			flag.Value, text = unquote(text[len(name)+1:])
		} else {
			text = text[end:]
		}
		flags = append(flags, flag)
	}
}

func unquote(text string) (value, rest string) {
	var b strings.Builder
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return b.String(), text[i+1:]
		}
		if text[0] == '"' && text[i] == '\\' && i+1 < len(text) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String(), ""
}
