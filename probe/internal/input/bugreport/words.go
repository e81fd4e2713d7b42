package bugreport

import (
	"strings"
	"unicode/utf8"
)

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }

// at is s[i], or 0 outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

func runEnd(s string, i int, in func(byte) bool) int {
	for i < len(s) && in(s[i]) {
		i++
	}
	return i
}

func isOneOf(set string) func(byte) bool {
	return func(c byte) bool { return strings.IndexByte(set, c) >= 0 }
}

// wordEnd returns the end of the run of letters, the run of digits or the one other character at i.
func wordEnd(s string, i int) int {
	switch {
	case isLetter(s[i]):
		return runEnd(s, i, isLetter)
	case isDigit(s[i]):
		return runEnd(s, i, isDigit)
	}
	_, size := utf8.DecodeRuneInString(s[i:])
	return i + size
}

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		if isLetter(c) {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}

// phrases is a tree of words.
type phrases[T any] struct {
	next  map[string]*phrases[T]
	value T
	whole bool
}

func (p *phrases[T]) add(value T, all []string) {
	for _, phrase := range all {
		node := p
		for i := 0; i < len(phrase); i = nextWord(phrase, wordEnd(phrase, i)) {
			word := phrase[i:wordEnd(phrase, i)]
			if node.next == nil {
				node.next = map[string]*phrases[T]{}
			}
			if node.next[word] == nil {
				node.next[word] = &phrases[T]{}
			}
			node = node.next[word]
		}
		node.value, node.whole = value, true
	}
}

// longest returns the longest phrase that starts at i in lower-case text, and its end. The end is 0 for none.
func (p *phrases[T]) longest(s string, i int) (value T, end int) {
	for node := p; i < len(s); {
		stop := wordEnd(s, i)
		if node = node.next[s[i:stop]]; node == nil {
			break
		}
		if node.whole {
			value, end = node.value, stop
		}
		i = nextWord(s, stop)
	}
	return value, end
}

// nextWord skips what may join the words of a phrase. The end of a sentence and the gap of a table do not.
func nextWord(s string, i int) int {
	const widest = 3
	for start := i; i < len(s) && i-start < widest && strings.IndexByte(" _-.*`?'", s[i]) >= 0; i++ {
		if s[i] == '.' && at(s, i+1) == ' ' {
			break
		}
	}
	return i
}
