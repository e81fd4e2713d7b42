package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// hostRanges folds names that differ in their last number, as Slurm does: node[01-04,07].
func hostRanges(names []string) []string {
	type pattern struct{ before, after string }
	var patterns []pattern
	numbers := map[pattern][]string{}
	for _, name := range names {
		end := strings.LastIndexAny(name, "0123456789") + 1
		before := strings.TrimRight(name[:end], "0123456789")
		p := pattern{before, name[end:]}
		if numbers[p] == nil {
			patterns = append(patterns, p)
		}
		numbers[p] = append(numbers[p], name[len(before):end])
	}
	var folded []string
	for _, p := range patterns {
		middle := numbers[p][0]
		if len(numbers[p]) > 1 {
			middle = "[" + numberRanges(numbers[p]) + "]"
		}
		folded = append(folded, p.before+middle+p.after)
	}
	return folded
}

func numberRanges(numbers []string) string {
	slices.SortFunc(numbers, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	var ranges []string
	start := 0
	for i, number := range numbers {
		if i+1 == len(numbers) || numbers[i+1] != successor(number) {
			ranges, start = append(ranges, span(numbers[start:i+1], "-")), i+1
		}
	}
	return strings.Join(ranges, ",")
}

// successor keeps a number's leading zeros.
func successor(number string) string {
	n, err := strconv.Atoi(number)
	if err != nil {
		return ""
	}
	next := strconv.Itoa(n + 1)
	return strings.Repeat("0", max(0, len(number)-len(next))) + next
}
