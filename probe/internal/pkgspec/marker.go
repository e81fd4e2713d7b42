package pkgspec

import (
	"errors"
	"slices"
	"strings"

	"envcheck/internal/pep503"
	"envcheck/internal/version"
)

const maxMarkerDepth = 64

// EvaluateMarker reports whether a PEP 508 marker holds. A comparison with a variable that is not known does.
func EvaluateMarker(marker string, variable func(string) (string, bool), hasExtra func(string) bool) (bool, error) {
	p := markerParser{variable: variable, hasExtra: hasExtra, rest: marker}
	holds := p.anyOf(0)
	if p.malformed || strings.TrimSpace(p.rest) != "" {
		return false, errors.New("its marker is malformed")
	}
	return holds, nil
}

type markerParser struct {
	variable  func(name string) (value string, known bool)
	hasExtra  func(name string) bool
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
			return p.hasExtra(pep503.Normalize(pair[1].value)) == positive
		}
	}
	if left.open || right.open {
		return true
	}
	if operator == "in" || operator == "not in" {
		return strings.Contains(right.value, left.value) == positive
	}
	if version.IsExact(left.value) && version.IsExact(strings.TrimSuffix(right.value, ".*")) {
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
	name, p.rest = CutName(p.rest)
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
