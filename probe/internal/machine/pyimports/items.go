package pyimports

import (
	"slices"
	"strings"
)

// span is a slice.
type span struct{ from, to, step value }

func (s span) bounds(length int) (from, to int, ok bool) {
	bound := func(v value, otherwise int) int {
		i, isInt := v.(int)
		if ok = ok && (isInt || v == none{}); !isInt {
			return otherwise
		}
		if i < 0 {
			i += length
		}
		return min(max(i, 0), length)
	}
	ok = s.step == none{}
	from = bound(s.from, 0)
	to = max(from, bound(s.to, length))
	return from, to, ok
}

// selected returns the range that an index or a slice picks, and whether it is a single item.
func selected(index value, length int) (from, to int, single, ok bool) {
	switch i := index.(type) {
	case span:
		from, to, ok = i.bounds(length)
	case int:
		if i < 0 {
			i += length
		}
		return i, i + 1, true, i >= 0 && i < length
	}
	return from, to, false, ok
}

func isASCII(s string) bool { return !strings.ContainsFunc(s, func(c rune) bool { return c > 0x7f }) }

// item is container[index].
func (r *reader) item(container, index value) value {
	switch c := container.(type) {
	case mapping:
		v, found := c.get(r, index)
		if found == no {
			return r.raise(r.exception("KeyError", gap))
		}
		if found == maybe {
			r.slip()
		}
		return v
	case *sequence:
		if from, to, single, ok := selected(index, len(c.items)); ok && c.exact() {
			if single {
				return c.items[from]
			}
			r.spend((to - from) / 8)
			return r.sequence(c.kind, slices.Clone(c.items[from:to])...)
		}
	case *compiledCode: // kernel[grid]
		return c
	case *record:
		if items, ok := c.fields["__getitem__"]; ok {
			return r.call(items, positional(index))
		}
	}
	if text, ok := asText(container); ok && isASCII(text) {
		if from, to, _, ok := selected(index, len(text)); ok {
			return text[from:to]
		}
	}
	return r.slip()
}

func (r *reader) setItem(container, index, v value) {
	if m, ok := container.(mapping); ok {
		m.set(r, index, v)
		return
	}
	if container == r.path || container == r.finders {
		if _, isSlice := index.(span); !isSlice {
			r.searchMethod(container.(*sequence), "pop", positional(index))
			v = r.tuple(v)
		}
		r.addToSearch(container.(*sequence), 0, v)
		return
	}
	r.escape(container)
	r.escape(v)
}
