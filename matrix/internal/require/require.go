// Package require evaluates the conditions of NVIDIA_REQUIRE_CUDA on a host that is known only in part.
package require

import (
	"slices"
	"strings"

	"envcheck/internal/version"
)

// Answer is ordered, so that AND is min and OR is max.
type Answer int

// The answers.
const (
	No Answer = iota
	Maybe
	Yes
)

// Host is one GPU with its driver. An empty field is not known, and Driver may be a bare branch.
type Host struct {
	CUDA, Driver, Arch string
	// Brands holds all that the GPU may have, and at least one.
	Brands []string
}

// Condition holds alternatives, each a list of terms that must all hold.
type Condition [][]term

type term struct{ key, operator, value string }

// operators gives the results of a comparison that satisfy each.
var operators = map[string][]int{"=": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

// Parse reads a value in which spaces mean OR and commas AND.
func Parse(value string) (Condition, bool) {
	var c Condition
	for alternative := range strings.FieldsSeq(value) {
		var terms []term
		for _, text := range strings.FieldsFunc(alternative, func(r rune) bool { return r == ',' }) {
			t, ok := parseTerm(text)
			if !ok {
				return nil, false
			}
			terms = append(terms, t)
		}
		c = append(c, terms)
	}
	return c, len(c) > 0
}

func parseTerm(text string) (term, bool) {
	const signs, maxLength = "<>=!", 64
	at := strings.IndexAny(text, signs)
	if at < 0 || len(text) > maxLength {
		return term{}, false
	}
	value := strings.TrimLeft(text[at:], signs)
	t := term{strings.ToLower(text[:at]), text[at : len(text)-len(value)], strings.ToLower(value)}
	if t.key == "brand" {
		return t, value != "" && (t.operator == "=" || t.operator == "!=")
	}
	return t, slices.Contains([]string{"cuda", "driver", "arch"}, t.key) && operators[t.operator] != nil && version.IsNumber(value)
}

// Holds says whether a host meets the condition. With No comes the first term that it fails.
func (c Condition) Holds(h Host) (Answer, string) {
	worst, best := Yes, No
	var unmet string
	for _, brand := range h.Brands {
		answer := No
		for _, terms := range c {
			all := Yes
			for _, t := range terms {
				if all = min(all, t.holds(h, brand)); all == No && unmet == "" {
					unmet = t.key + t.operator + t.value
				}
			}
			answer = max(answer, all)
		}
		worst, best = min(worst, answer), max(best, answer)
	}
	switch {
	case best == No:
		return No, unmet
	case worst == Yes:
		return Yes, ""
	}
	return Maybe, ""
}

func (t term) holds(h Host, brand string) Answer {
	var orders []int
	switch t.key {
	case "brand":
		orders = []int{strings.Compare(brand, t.value)}
	case "cuda":
		orders = compare(h.CUDA, t.value)
	case "arch":
		orders = compare(h.Arch, t.value)
	default:
		orders = compareDriver(h.Driver, t.value)
	}
	meets := func(order int) bool { return slices.Contains(operators[t.operator], order) }
	switch {
	case !slices.ContainsFunc(orders, meets):
		return No
	case slices.ContainsFunc(orders, func(order int) bool { return !meets(order) }):
		return Maybe
	}
	return Yes
}

var anyOrder = []int{-1, 0, 1}

// compare returns the ways in which have may compare with want. A missing field counts as 0.
func compare(have, want string) []int {
	if have == "" {
		return anyOrder
	}
	return []int{version.Compare(have+".0.0", want+".0.0")}
}

// compareDriver takes "535" for any release of that branch, each of which is above 535 itself.
func compareDriver(have, want string) []int {
	known, wanted := version.Fields(have), version.Fields(want)
	switch {
	case !version.Same(have, want):
		return compare(have, want)
	case len(wanted) == 1:
		return []int{1}
	case len(known) < len(wanted):
		return anyOrder
	}
	return compare(have, want)
}
