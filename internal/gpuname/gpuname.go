// Package gpuname takes GPU names apart, and shortens them.
package gpuname

import (
	"slices"
	"strings"
	"unicode"

	"envcheck/internal/dataset"
)

// Vocabulary is the gpu_words table of gpus.toml.
type Vocabulary struct {
	// Noise is dropped, and a Series may be left out.
	Noise, Series dataset.Words
	// A Prefix or a Suffix is often typed without its space.
	Prefix, Suffix dataset.Words
	// Model holds the words that name a model without a digit, and Foreign those that mark another maker's GPU.
	Model, Foreign dataset.Words
	// AMD holds those of Foreign that mark AMD's.
	AMD dataset.Words
}

// Add takes in the words of another vocabulary.
func (v *Vocabulary) Add(more Vocabulary) {
	v.Noise += " " + more.Noise
	v.Series += " " + more.Series
	v.Prefix += " " + more.Prefix
	v.Suffix += " " + more.Suffix
	v.Model += " " + more.Model
	v.Foreign += " " + more.Foreign
	v.AMD += " " + more.AMD
}

// Fields returns a name's runs of letters and digits, in lower case.
func Fields(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Split turns "NVIDIA GeForce RTX2080Ti" into rtx, 2080 and ti.
func (v Vocabulary) Split(name string) []string {
	var words []string
	for _, word := range Fields(name) {
		words = append(words, v.splitWord(word)...)
	}
	return slices.DeleteFunc(words, v.Noise.Has)
}

func (v Vocabulary) splitWord(word string) []string {
	for prefix := range strings.FieldsSeq(string(v.Prefix)) {
		rest, found := strings.CutPrefix(word, prefix)
		if found && rest == "" {
			return []string{word}
		}
		if found && (HasDigit(rest) || len(rest) <= len("rtx")) {
			return append([]string{prefix}, v.splitWord(rest)...)
		}
	}
	for suffix := range strings.FieldsSeq(string(v.Suffix)) {
		if rest, found := strings.CutSuffix(word, suffix); found && HasDigit(rest) {
			return append(v.splitWord(rest), suffix)
		}
	}
	return []string{word}
}

// HasDigit reports whether a word holds a number, as most models do.
func HasDigit(word string) bool { return strings.ContainsAny(word, "0123456789") }

// IsModel reports whether a word can name a model.
func (v Vocabulary) IsModel(word string) bool { return HasDigit(word) || v.Model.Has(word) }

// IsForeign reports whether the words of a name show another maker.
func (v Vocabulary) IsForeign(words []string) bool { return slices.ContainsFunc(words, v.Foreign.Has) }

// ModelWord returns the word that a name cannot do without: 2080, a100, titan.
func (v Vocabulary) ModelWord(words []string) string {
	if i := slices.IndexFunc(words, v.IsModel); i >= 0 {
		return words[i]
	}
	return ""
}

// WithoutMaker returns a name as gpus.toml spells it.
func WithoutMaker(name string) string { return strings.TrimPrefix(name, "NVIDIA ") }

// Short returns a name for a sentence.
func Short(name string) string { return strings.TrimPrefix(WithoutMaker(name), "GeForce ") }

// Shortest cuts a Short name further, for a list of many.
func Shortest(short string) string { return strings.TrimPrefix(short, "Tesla ") }
