package rules

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"envcheck/internal/dataset"
	"envcheck/internal/version"
	"envcheck/matrix/internal/resolve"
)

type allocatorGrammar struct {
	Variables        []struct{ Name, Since string }
	Strict, Complete string
	Keys             map[string]allocatorKey
}

type allocatorKey struct {
	Kind, Since      string
	Words            dataset.Words
	Least, Most      *int
	LeastFrom        string `toml:"least_from"`
	Open, Unverified bool
}

// setting is one key:value. A list keeps its brackets.
type setting struct{ key, value string }

// judgeAllocator judges the one variable that torch takes its allocator's settings from.
func (p *Pass) judgeAllocator(torch *resolve.Package) {
	for _, v := range grammars().Allocator.Variables {
		text, set := p.Env.Variables[v.Name]
		if p.isUnsettled(v.Name) {
			return
		} else if !set || !isAtLeast(torch, v.Since) {
			continue
		}
		if r := allocatorRefusal(text, torch); r.why != "" {
			r.variable = v.Name
			p.refuse(torch, r)
		}
		return
	}
}

func allocatorRefusal(text string, torch *resolve.Package) (doubted refusal) {
	grammar := grammars().Allocator
	settings, malformed := splitSettings(text)
	if malformed != nil && isAtLeast(torch, grammar.Strict) {
		return refusal{
			why: fmt.Sprintf("%q is not key:value", malformed[0]), fix: "Write it as key:value,key:value",
			symptom: "Unrecognized CachingAllocator option, or an abort in AllocatorConfig on importing torch",
		}
	}
	for _, s := range settings {
		r := refusal{symptom: "Unrecognized CachingAllocator option, or Unrecognized key", fix: "Correct that key or take it out"}
		switch key, known := grammar.Keys[s.key]; {
		case !known:
			r.why = fmt.Sprintf("it has no key %q", s.key)
			r.doubt = torch.Custom || version.Below(grammar.Complete, version.Minor(torch.Version))
		case !isAtLeast(torch, key.Since):
			r.why, r.fix = fmt.Sprintf("the key %s needs torch %s or later", s.key, key.Since), "Take that key out"
			r.doubt = torch.Custom || key.Unverified
		default:
			if wanted := key.wants(s.value, settings); wanted != "" {
				r.why, r.fix = fmt.Sprintf("%s must be %s, not %q", s.key, wanted, s.value), "Correct that value"
				r.symptom = "a ValueError or a RuntimeError at the first use of the GPU"
			}
		}
		if r.why != "" && !r.doubt {
			return r
		} else if r.why != "" {
			doubted = r
		}
	}
	return doubted
}

// splitSettings reads as torch does: blanks count for nothing, even inside a word, and a comma may end the list.
func splitSettings(text string) (settings []setting, malformed []string) {
	for text = strings.Join(strings.Fields(text), ""); text != ""; {
		end := strings.IndexAny(text+",", ",[")
		if strings.HasPrefix(text[end:], "[") {
			end += strings.IndexByte(text[end:]+"]", ']')
			end += strings.IndexByte(text[end:]+",", ',')
		}
		item := text[:end]
		text = strings.TrimPrefix(text[end:], ",")
		key, value, _ := strings.Cut(item, ":")
		isList := strings.HasPrefix(value, "[") && strings.IndexByte(value, ']') == len(value)-1
		if key == "" || value == "" || !isList && strings.ContainsAny(value, ":[]") {
			malformed = append(malformed, item)
		} else {
			settings = append(settings, setting{key, value})
		}
	}
	return settings, malformed
}

// cNumbers match what C's strtol and strtod take from the start of a text, leaving the rest.
var cNumbers = sync.OnceValue(func() map[bool]*regexp.Regexp {
	return map[bool]*regexp.Regexp{
		true:  regexp.MustCompile(`^[-+]?\d+`),
		false: regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`),
	}
})

func leadingNumber(text string, whole bool) (float64, bool) {
	n, err := strconv.ParseFloat(cNumbers()[whole].FindString(text), 64)
	return n, err == nil
}

func isPowerOfTwo(text string) bool {
	n, ok := leadingNumber(text, true)
	fraction, _ := math.Frexp(n)
	return ok && fraction == 0.5
}

// wants says what the key takes, or returns "" if it takes this value.
func (k allocatorKey) wants(value string, all []setting) string {
	switch k.Kind {
	case "any":
		return ""
	case "words":
		if slices.Contains(k.Words.List(), value) {
			return ""
		}
		return strings.Join(k.Words.List(), " or ")
	case "powers":
		return wantsPowers(value)
	}
	n, isNumber := leadingNumber(value, k.Kind != "float")
	least, most := math.Inf(-1), math.Inf(1)
	if k.Least != nil {
		least = float64(*k.Least)
	}
	if k.Most != nil {
		most = float64(*k.Most)
	}
	if i := slices.IndexFunc(all, func(s setting) bool { return s.key == k.LeastFrom }); i >= 0 {
		least, _ = leadingNumber(all[i].value, true)
	}
	switch {
	case k.Kind == "power" && (!isPowerOfTwo(value) || n > most):
		return fmt.Sprintf("a power of two up to %g", most)
	case !isNumber:
		return "a number"
	case k.Kind == "integer" && n >= 0 && n < least: // a negative one is read as a huge one
		return fmt.Sprintf("%g or more", least)
	case k.Open && (n <= least || n >= most):
		return fmt.Sprintf("above %g and below %g", least, most)
	case k.Kind == "float" && (n < least || n > most):
		return fmt.Sprintf("from %g to %g", least, most)
	}
	return ""
}

func wantsPowers(value string) string {
	const wanted = "a power of two, or a list of them such as [256:1,512:2,>:4]"
	list, isList := strings.CutPrefix(value, "[")
	if !isList {
		list = ">:" + value
	}
	for pair := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ']' }) {
		size, divisions, _ := strings.Cut(pair, ":")
		if size != ">" && !isPowerOfTwo(size) || divisions != "0" && !isPowerOfTwo(divisions) {
			return wanted
		}
	}
	return ""
}
