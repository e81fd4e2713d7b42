package manifest

import (
	"errors"
	"slices"
	"strings"

	"envcheck/internal/pep503"
	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/pkgspec"
)

const maxMarkerDepth = 64

var errMarker = errors.New("its marker is malformed")

// MarkerHolds evaluates a PEP 508 marker for the target. A comparison with a fact that is not known holds.
func MarkerHolds(marker string, platform env.Platform, python string) (bool, error) {
	return newTarget(platform, python, nil).holds(marker)
}

func (t *target) holds(marker string) (bool, error) {
	if marker == "" {
		return true, nil
	}
	v, seen := t.verdicts[marker]
	if !seen {
		p := markerParser{target: t, rest: marker}
		if v.holds = p.anyOf(0); p.malformed || strings.TrimSpace(p.rest) != "" {
			v = verdict{err: errMarker}
		}
		t.verdicts[marker] = v
	}
	return v.holds, v.err
}

// allOf joins markers with "and".
func allOf(markers ...string) string {
	markers = slices.DeleteFunc(slices.Clone(markers), func(marker string) bool { return marker == "" })
	if len(markers) < 2 {
		return strings.Join(markers, "")
	}
	return "(" + strings.Join(markers, ") and (") + ")"
}

type markerParser struct {
	*target
	rest      string
	malformed bool
}

func (p *markerParser) take(token string) bool {
	var found bool
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " "), token)
	return found
}

func (p *markerParser) anyOf(depth int) bool {
	holds := p.allOf(depth)
	for !p.malformed && p.take("or") {
		holds = p.allOf(depth) || holds
	}
	return holds
}

func (p *markerParser) allOf(depth int) bool {
	holds := p.term(depth)
	for !p.malformed && p.take("and") {
		holds = p.term(depth) && holds
	}
	return holds
}

func (p *markerParser) term(depth int) bool {
	if depth < maxMarkerDepth && p.take("(") {
		holds := p.anyOf(depth + 1)
		p.malformed = p.malformed || !p.take(")")
		return holds
	}
	left, operator, right := p.operand(), p.operator(), p.operand()
	positive := operator != "!=" && operator != "not in"
	for _, pair := range [][2]operand{{left, right}, {right, left}} {
		if name := pair[0].variable; name == "extra" || name == "extras" || name == "dependency_groups" {
			extra := pep503.Normalize(pair[1].value)
			return (slices.Contains(p.active, extra) || p.implied[extra]) == positive
		}
	}
	if left.open || right.open {
		return true
	}
	if operator == "in" || operator == "not in" {
		return strings.Contains(right.value, left.value) == positive
	}
	if pkgspec.IsVersion(left.value) && pkgspec.IsVersion(strings.TrimSuffix(right.value, ".*")) {
		return version.Allowed(left.value, strings.Replace(operator, "===", "==", 1)+right.value)
	}
	return (left.value == right.value) == positive
}

type operand struct {
	variable, value string
	// open marks a variable whose value is not known.
	open bool
}

func (p *markerParser) operand() operand {
	for _, quote := range []string{`"`, `'`} {
		if p.take(quote) {
			value, rest, closed := strings.Cut(p.rest, quote)
			p.rest, p.malformed = rest, p.malformed || !closed
			return operand{value: value}
		}
	}
	var name string
	name, p.rest = pkgspec.CutName(p.rest)
	name = strings.ReplaceAll(name, ".", "_")
	value, isKnown := p.variable(name)
	open := []string{"extra", "extras", "dependency_groups", "platform_release", "platform_version", "python_version",
		"python_full_version", "implementation_version"}
	p.malformed = p.malformed || !isKnown && !slices.Contains(open, name)
	return operand{name, value, !isKnown}
}

func (p *markerParser) operator() string {
	for _, operator := range []string{"===", "==", "!=", "~=", "<=", ">=", "<", ">", "in", "not in"} {
		if p.take(operator) {
			return operator
		}
	}
	p.malformed = true
	return ""
}
