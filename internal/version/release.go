package version

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pep440 "deps.dev/util/semver"
)

// IsPreRelease reports whether a package version is a nightly, an alpha or the like.
func IsPreRelease(v string) bool {
	rest := strings.TrimLeft(v[len(Numeric(v)):], ".-_")
	return rest != "" && (!strings.HasPrefix(rest, "post") || strings.Contains(rest, "dev"))
}

// Order sorts package versions, oldest first. A pre-release ranks with the release that it leads to.
func Order(a, b string) int {
	return parseRelease(a).order(parseRelease(b))
}

type release struct {
	number
	post int
}

func parseRelease(v string) release { return release{parse(v), post(v)} }

func (r release) order(other release) int {
	if order := slices.Compare(r.fields[:], other.fields[:]); order != 0 {
		return order
	}
	return cmp.Compare(r.post, other.post)
}

// post returns the number of a post-release, or -1.
func post(v string) int {
	if _, after, found := strings.Cut(v, "post"); found {
		if count, err := strconv.Atoi(after); err == nil {
			return count
		}
	}
	return -1
}

// Matches reports whether a package version lies in a range. Alternatives are joined by "||", and each is a release
// with all below it ("1.8" holds 1.8.1), a span ("1.8 - 1.10.1", ends included) or a PEP 440 specifier.
// An empty range holds every version; an unknown version lies in no other.
func Matches(v, releaseRange string) bool {
	return releaseRange == "" || Parse(v).In(releaseRange)
}

// Release is a package version that was parsed once, to be tried against many ranges.
type Release struct {
	text string
	release
}

// Parse reads a package version. A pre-release stands for the release that it leads to.
func Parse(v string) Release {
	if IsPreRelease(v) || Numeric(v) == "" {
		v = Numeric(v)
	}
	return Release{v, parseRelease(v)}
}

// In is Matches. A range that cannot be read holds nothing.
func (r Release) In(releaseRange string) bool {
	if releaseRange == "" {
		return true
	}
	alternatives, _ := releaseMatchers(releaseRange) // CheckReleaseRange reports it
	return r.text != "" && slices.ContainsFunc(alternatives, func(holds matcher) bool { return holds(r) })
}

// CheckReleaseRange reports a range that Matches cannot read.
func CheckReleaseRange(releaseRange string) error {
	if releaseRange == "" {
		return nil
	}
	_, err := releaseMatchers(releaseRange)
	return err
}

type matcher func(Release) bool

var releaseMatchers = memoize(func(releaseRange string) ([]matcher, error) {
	var alternatives []matcher
	for text := range strings.SplitSeq(releaseRange, "||") {
		holds, ok := parseAlternative(strings.TrimSpace(text))
		if !ok {
			return nil, fmt.Errorf("%q is not a version range", releaseRange)
		}
		alternatives = append(alternatives, holds)
	}
	return alternatives, nil
})

func parseAlternative(text string) (matcher, bool) {
	if text == "" {
		return nil, false
	}
	if strings.ContainsAny(text[:1], "<>=!~") {
		constraint, err := pep440.PyPI.ParseConstraint(strings.ReplaceAll(text, "===", "=="))
		if err != nil {
			return nil, false
		}
		match := memoize(func(v string) (bool, error) { return constraint.Match(v), nil })
		return func(r Release) bool {
			holds, _ := match(r.text)
			return holds
		}, true
	}
	low, high, isSpan := strings.Cut(text, " - ")
	if !isSpan {
		high = low
	}
	isRelease := func(v string) bool { return IsNumber(v) || post(v) >= 0 && IsNumber(Numeric(v)) }
	if !isRelease(low) || !isRelease(high) {
		return nil, false
	}
	first, last := parseRelease(low), parseRelease(high)
	return func(r Release) bool { return r.order(first) >= 0 && last.reaches(r.release) }, true
}

// reaches reports whether other is no later than the last release that r stands for.
func (r release) reaches(other release) bool {
	if r.post >= 0 {
		return other.order(r) <= 0
	}
	return slices.Compare(other.fields[:r.count], r.fields[:r.count]) <= 0
}
