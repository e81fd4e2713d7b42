package pyimports

import (
	"cmp"
	"path"
	"strings"

	"envcheck/probe/internal/pysyntax"
)

func (r *reader) unary(operator string, v value) value {
	if operator == "not" {
		return r.truth(v).not().value()
	}
	if i, ok := v.(int); ok && operator == "-" {
		return -i
	}
	return nil
}

// augment is += and its kind, which change a container in place.
func (r *reader) augment(operator string, a, b value) value {
	if s, ok := a.(*sequence); ok && s.kind != pysyntax.Tuple {
		if operator == "+" || operator == "|" {
			r.changing(s).extend(r, b)
		} else {
			r.escape(s)
		}
		return s
	}
	r.escape(a)
	return r.binary(operator, a, b)
}

func (r *reader) binary(operator string, a, b value) value {
	switch left := a.(type) {
	case bool:
		if right, ok := b.(bool); ok && (operator == "&" || operator == "|") {
			return left && right || operator == "|" && (left || right)
		}
		if _, ok := b.(*sequence); ok && operator == "*" {
			return r.binary(operator, b, map[bool]int{true: 1}[left])
		}
	case int:
		if right, ok := b.(int); ok {
			return arithmetic(operator, left, right)
		}
	case string, sketch:
		if _, isText := b.(string); operator == "+" && (isText || !isKnown(b)) {
			return r.joined(a, b)
		}
		if format, ok := left.(string); ok && operator == "%" {
			return r.percent(format, b)
		}
	case filePath:
		if right, ok := r.str(b); ok && operator == "/" {
			if path.IsAbs(right) {
				return filePath(right)
			}
			return filePath(string(left) + "/" + right)
		}
	case *sequence:
		return r.combine(operator, left, b)
	}
	return r.slip()
}

func arithmetic(operator string, a, b int) value {
	const large = 1 << 30
	switch {
	case max(a, -a, b, -b) > large:
	case operator == "+":
		return a + b
	case operator == "-":
		return a - b
	case operator == "*":
		return a * b
	}
	return nil
}

func (r *reader) combine(operator string, left *sequence, right value) value {
	result := r.sequence(left.kind)
	times, isCount := right.(int)
	switch {
	case operator == "+" || operator == "|":
		result.extend(r, left)
		result.extend(r, right)
	case operator == "*" && isCount && times <= 1:
		if times == 1 {
			result.extend(r, left)
		}
	default:
		return r.slip()
	}
	return result
}

func (r *reader) compare(operator string, a, b value) truth {
	switch operator {
	case "is":
		return identical(a, b)
	case "is not":
		return identical(a, b).not()
	case "in":
		return r.contains(b, a)
	case "not in":
		return r.contains(b, a).not()
	case "==":
		return r.equal(a, b, 0)
	case "!=":
		return r.equal(a, b, 0).not()
	}
	order, ok := r.order(a, b, 0)
	if !ok {
		return maybe
	}
	return sure(order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>' || order == 0 && len(operator) == 2)
}

func identical(a, b value) truth {
	if !isKnown(a) || !isKnown(b) {
		return maybe
	}
	for _, v := range []value{a, b} {
		switch v.(type) {
		case none, bool, *instance, *function:
			return sure(a == b)
		}
	}
	if _, isText := a.(string); a == b && !isText {
		return yes
	}
	return maybe
}

// maxNesting bounds the comparison of containers, which may hold themselves.
const maxNesting = 4

func (r *reader) equal(a, b value, depth int) truth {
	if order, ok := r.order(a, b, depth); ok {
		return sure(order == 0)
	}
	plain := func(v value) bool {
		switch v.(type) {
		case none, string, int, bool, *function, *module:
			return true
		}
		return false
	}
	_, isInt := a.(int)
	_, isBool := a.(bool)
	switch {
	case (isInt || isBool) && (b == true || b == false || b == 0 || b == 1) && a != b && isInt != (b == 0 || b == 1):
		return maybe // True equals 1
	case plain(a) && plain(b):
		return sure(a == b)
	case isKnown(a) && a == b:
		return yes
	}
	return maybe
}

func asFloat(v value) (float64, bool) {
	if i, ok := v.(int); ok {
		return float64(i), true
	}
	f, ok := v.(float64)
	return f, ok
}

// order compares two values, where both are known well enough.
func (r *reader) order(a, b value, depth int) (int, bool) {
	switch left := a.(type) {
	case int, float64:
		x, _ := asFloat(a)
		y, ok := asFloat(b)
		return cmp.Compare(x, y), ok
	case string:
		if right, ok := b.(string); ok {
			return strings.Compare(left, right), true
		}
	case *sequence:
		right, ok := b.(*sequence)
		if !ok || left.kind != right.kind || left.kind == pysyntax.Set || !left.exact() || !right.exact() || depth > maxNesting {
			return 0, false
		}
		for i := range min(len(left.items), len(right.items)) {
			r.spend(1)
			if order, ok := r.order(left.items[i], right.items[i], depth+1); order != 0 || !ok {
				return order, ok
			}
		}
		return cmp.Compare(len(left.items), len(right.items)), true
	}
	return r.orderReleases(a, b)
}

func (r *reader) contains(container, item value) truth {
	switch c := container.(type) {
	case mapping:
		_, found := c.get(r, item)
		return found
	case *sequence:
		found := no
		if r.spend(len(c.items) / 8); !c.exact() {
			found = maybe
		}
		for i := 0; i < len(c.items) && found != yes && !c.wild; i++ {
			found = max(found, r.equal(item, c.items[i], 0))
		}
		return found
	case *record:
		if s, ok := c.model.(specifier); ok {
			return r.allows(s, item, nil)
		}
	}
	whole, isText := asText(container)
	if part, ok := asText(item); ok && isText {
		return sure(strings.Contains(whole, part))
	}
	return maybe
}
