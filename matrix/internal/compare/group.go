package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"envcheck/matrix/finding"
)

// Kind is one distinct environment, judged.
type Kind struct {
	Sheet
	Verdict  finding.Verdict
	Findings []finding.Finding
}

// Member is a named environment. Many share a Kind.
type Member struct {
	Name string
	Kind *Kind
}

// Signature is equal for kinds that state the same facts and fare alike.
func (k *Kind) Signature() string {
	return fmt.Sprint(k.entries, k.lists, k.outcome())
}

func (k *Kind) outcome() string {
	parts := []string{string(k.Verdict)}
	for _, f := range k.Findings {
		parts = append(parts, f.Rule, string(f.Severity), f.Subject)
	}
	return strings.Join(parts, " ")
}

// Members groups the members and lists their differences. Ties keep the members' order.
func Members(members []Member) ([]finding.Group, []finding.Difference) {
	stated := map[*Kind]map[string]string{}
	needs := map[string]scope{}
	for _, m := range members {
		if stated[m.Kind] == nil {
			stated[m.Kind] = map[string]string{}
			for fact, e := range m.Kind.entries {
				needs[fact] |= e.needs
			}
		}
	}
	differences := []finding.Difference{}
	for _, fact := range slices.SortedFunc(maps.Keys(needs), factOrder) {
		if sides := sidesOf(fact, needs[fact], stated); sides != nil {
			differences = append(differences, difference(fact, sides, members))
			for kind, text := range sides {
				stated[kind][fact] = text
			}
		}
	}
	return groups(members, stated), differences
}

// sidesOf returns the value of each kind that has one, or nil where they agree.
func sidesOf(fact string, needs scope, kinds map[*Kind]map[string]string) map[*Kind]string {
	values := map[*Kind]value{}
	readings := map[value][]string{}
	for kind := range kinds {
		if e, ok := kind.entries[fact]; ok || kind.lists&needs != 0 {
			values[kind], readings[e.value] = e.value, nil
		}
	}
	exact := exactValues(slices.Collect(maps.Keys(readings)))
	for v := range readings {
		for _, other := range exact {
			if v.text == other.text || v.covers(other) {
				readings[v] = append(readings[v], other.text)
			}
		}
	}
	if len(exact) < 2 {
		return nil
	}
	sides := map[*Kind]string{}
	for kind, v := range values {
		sides[kind] = v.text
		if len(readings[v]) == 1 {
			sides[kind] = readings[v][0]
		}
	}
	return sides
}

// exactValues drops the values that are only a vaguer form of another.
func exactValues(values []value) []value {
	exact := slices.DeleteFunc(slices.Clone(values), func(v value) bool { return slices.ContainsFunc(values, v.covers) })
	slices.SortFunc(exact, func(a, b value) int { return cmp.Compare(a.text, b.text) })
	return slices.CompactFunc(exact, func(a, b value) bool { return a.text == b.text })
}

func difference(fact string, sides map[*Kind]string, members []Member) finding.Difference {
	d := finding.Difference{Fact: fact}
	position := map[string]int{}
	for _, m := range members {
		text, known := sides[m.Kind]
		if !known {
			continue
		}
		if _, seen := position[text]; !seen {
			position[text], d.Values = len(d.Values), append(d.Values, finding.Value{Value: text})
		}
		side := &d.Values[position[text]]
		side.Members = append(side.Members, m.Name)
	}
	slices.SortStableFunc(d.Values, func(a, b finding.Value) int { return len(b.Members) - len(a.Members) })
	return d
}

func groups(members []Member, stated map[*Kind]map[string]string) []finding.Group {
	found := []finding.Group{}
	byKind, byFacts := map[*Kind]int{}, map[string]int{}
	for _, m := range members {
		if _, seen := byKind[m.Kind]; !seen {
			key := fmt.Sprintf("%q %s", stated[m.Kind], m.Kind.outcome())
			if _, seen := byFacts[key]; !seen {
				byFacts[key] = len(found)
				found = append(found, finding.Group{Verdict: m.Kind.Verdict, Findings: m.Kind.Findings, Facts: stated[m.Kind]})
			}
			byKind[m.Kind] = byFacts[key]
		}
		group := &found[byKind[m.Kind]]
		group.Members = append(group.Members, m.Name)
	}
	slices.SortStableFunc(found, func(a, b finding.Group) int { return len(b.Members) - len(a.Members) })
	return found
}

// factOrder goes from the hardware up, with a thing's name or version before its details.
func factOrder(a, b string) int {
	rank := func(fact string) int {
		section, _, _ := strings.Cut(fact, ".")
		return slices.Index([]string{"gpus", "driver", "toolkit", "cudnn", "python", "platform", "packages", "imports", "variables"}, section)
	}
	stem := func(fact string) string {
		return strings.TrimSuffix(strings.TrimSuffix(fact, ".version"), ".name") + "."
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(stem(a), stem(b)), cmp.Compare(a, b))
}
