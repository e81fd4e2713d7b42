// Package version compares versions: plain numbers for CUDA, cuDNN, drivers and GPUs, and PEP 440 for packages.
package version

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
)

// number is the leading dotted numbers of a version, padded with zeros. It is parsed without allocating, since a search
// for a fix compares versions a million times.
type number struct {
	fields [maxFields]int
	count  int
}

const (
	maxFields = 6
	// maxField keeps a field from overflowing. A date is the longest that versions hold.
	maxField = 1 << 30 / 10
)

func parse(v string) number {
	var n number
	for i := 0; i < len(v) && n.count < maxFields && isDigit(v[i]); i++ {
		for ; i < len(v) && isDigit(v[i]); i++ {
			n.fields[n.count] = min(n.fields[n.count], maxField)*10 + int(v[i]-'0')
		}
		if n.count++; i < len(v) && v[i] != '.' {
			break
		}
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// Fields returns the leading dotted numbers of a version: 535, 104 and 5 for "535.104.05".
func Fields(v string) []int {
	n := parse(v)
	return n.fields[:n.count]
}

// WholeFields is Fields without one that goes on in letters: 1 and 13 for "1.13.1a0".
func WholeFields(v string) []int {
	fields := Fields(v)
	if rest := v[len(Numeric(v)):]; len(fields) > 0 && rest != "" && rest[0] != '.' {
		return fields[:len(fields)-1]
	}
	return fields
}

// Numeric returns the leading dotted numbers as text: "1.13.0" for "1.13.0.dev20220626".
func Numeric(v string) string {
	end := 0
	for end < len(v) && (isDigit(v[end]) || v[end] == '.' && end > 0 && isDigit(v[end-1])) {
		end++
	}
	return strings.TrimRight(v[:end], ".")
}

// IsNumber reports whether v is whole numbers joined by dots, as NVIDIA's versions are, and none is too long to compare.
func IsNumber(v string) bool {
	const maxDigits = 9
	for part := range strings.SplitSeq(v, ".") {
		if part == "" || len(part) > maxDigits || strings.Trim(part, "0123456789") != "" {
			return false
		}
	}
	return true
}

// Compare orders two versions on the fields that both have, so that driver "535" equals "535.104.05".
func Compare(a, b string) int {
	left, right := parse(a), parse(b)
	shared := min(left.count, right.count)
	return slices.Compare(left.fields[:shared], right.fields[:shared])
}

// Below reports whether a is certainly older than b. It is false where either is not known.
func Below(a, b string) bool { return Compare(a, b) < 0 }

// Same reports whether both versions are known and agree on the fields that both have.
func Same(a, b string) bool { return Numeric(a) != "" && Numeric(b) != "" && Compare(a, b) == 0 }

// Major returns the first field.
func Major(v string) string { return First(Numeric(v), 1) }

// Minor returns the first two fields.
func Minor(v string) string { return First(Numeric(v), 2) }

// First returns the first fields as they are written, with any letters.
func First(v string, count int) string {
	for i := range len(v) {
		if v[i] == '.' {
			if count--; count == 0 {
				return v[:i]
			}
		}
	}
	return v
}

// Within reports whether a CUDA, cuDNN, driver or capability number lies in a range such as "11.3", "11.1 - 11.7",
// ">=9.11" or "7.5 || 8.6". An empty range holds every version; an unknown version lies in no other.
func Within(v, numberRange string) bool {
	if numberRange == "" {
		return true
	}
	constraint, err := numberConstraint(numberRange)
	fields := Fields(v)
	if err != nil || len(fields) == 0 {
		return false
	}
	fields = append(fields, 0, 0)
	return constraint.Check(semver.New(uint64(fields[0]), uint64(fields[1]), uint64(fields[2]), "", ""))
}

// CheckNumberRange reports a range that Within cannot read.
func CheckNumberRange(numberRange string) error {
	if numberRange == "" {
		return nil
	}
	if _, err := numberConstraint(numberRange); err != nil {
		return fmt.Errorf("%q is not a version range", numberRange)
	}
	return nil
}

var numberConstraint = memoize(semver.NewConstraint)

// memoize keeps what read returns, since a search for a fix asks about the same few ranges thousands of times.
func memoize[T any](read func(string) (T, error)) func(string) (T, error) {
	var parsed sync.Map
	return func(text string) (T, error) {
		if value, ok := parsed.Load(text); ok {
			return value.(T), nil
		}
		value, err := read(text)
		if err == nil {
			parsed.Store(text, value)
		}
		return value, err
	}
}
