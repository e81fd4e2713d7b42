package pyimports

import (
	"slices"
	"strings"

	"envcheck/probe/internal/pysyntax"
)

// touch notes a change to a container. One that outlives the function may be changed again by a call that is not read.
func (r *reader) touch(c *contents) {
	if !c.open && (!r.precise(c.born) || r.frame.function != nil && c.born < r.frame.born) {
		c.open = true
		r.changes++
	}
}

// changing returns the sequence to add to: itself, or a scrap where the change may not happen.
func (r *reader) changing(s *sequence) *sequence {
	if r.touch(&s.contents); !r.precise(s.born) {
		return r.sequence(s.kind)
	}
	return s
}

func (s *sequence) add(v value) {
	switch {
	case len(s.items) >= maxItems, s.kind == pysyntax.Set && (!isKey(v) || len(s.items) >= maxSet):
		s.open = true
	case s.kind != pysyntax.Set || !slices.Contains(s.items, v):
		s.items = append(s.items, v)
	}
}

func (s *sequence) extend(r *reader, from value) {
	items, exact := r.items(from)
	for _, item := range items {
		s.add(item)
	}
	s.open = s.open || !exact
}

func (r *reader) collect(kind pysyntax.Kind, from value) *sequence {
	s := r.sequence(kind)
	s.extend(r, from)
	return s
}

func (r *reader) sequenceMethod(s *sequence, name string, a arguments) value {
	if s == r.path || s == r.finders {
		return r.searchMethod(s, name, a)
	}
	switch name {
	case "append", "add":
		r.changing(s).add(a.get(0))
	case "extend", "update":
		for _, more := range a.list {
			r.changing(s).extend(r, more)
		}
	case "copy", "union":
		result := r.collect(s.kind, s)
		for _, more := range a.list {
			result.extend(r, more)
		}
		return result
	case "index", "count", "issubset", "issuperset", "intersection", "difference", "isdisjoint":
		return r.slip()
	case "sort":
		if len(a.keywords) > 0 || !sortTexts(s.items) {
			r.escape(s)
		}
	default:
		r.escape(s)
		return r.slip()
	}
	return none{}
}

// sortTexts sorts items if they are all strings.
func sortTexts(items []value) bool {
	if slices.ContainsFunc(items, func(v value) bool { _, ok := v.(string); return !ok }) {
		return false
	}
	slices.SortFunc(items, func(a, b value) int { return strings.Compare(a.(string), b.(string)) })
	return true
}

func (d *dict) get(_ *reader, key value) (value, truth) {
	if text, ok := asText(key); ok {
		key = text
	}
	if d.wild || !isKey(key) {
		return nil, maybe
	}
	if b, found := d.items[key]; found {
		return b.value, b.there()
	}
	if d.open {
		return nil, maybe
	}
	return nil, no
}

func (d *dict) put(key value, b binding) {
	if _, had := d.items[key]; !isKey(key) || !had && len(d.keys) >= maxItems {
		d.open = true
		return
	} else if !had {
		d.keys = append(d.keys, key)
	}
	d.items[key] = b
}

func (d *dict) set(r *reader, key, v value) {
	r.touch(&d.contents)
	d.bounded = false
	if !isKnown(key) && r.frame.module.own { // in a package, such a key is nearly always a new one
		d.forget(r)
	}
	old, had := d.items[key]
	d.put(key, r.update(d.born, old, had, v))
}

// forget notes that any value may have been replaced.
func (d *dict) forget(r *reader) {
	r.spend(len(d.keys) / 4)
	for key, b := range d.items {
		d.items[key] = binding{maybe: b.maybe}
	}
}

func (d *dict) remove(r *reader, key value) {
	if _, found := d.get(r, key); found == no {
		return
	}
	if !isKey(key) || !r.precise(d.born) {
		d.wild = true
		return
	}
	r.spend(len(d.keys) / 8)
	delete(d.items, key)
	d.keys = slices.DeleteFunc(d.keys, func(other value) bool { return other == key })
}

// merge is into.update(from).
func (r *reader) merge(into mapping, from value) {
	if d, ok := from.(*dict); ok && d.bounded && !d.wild {
		for _, key := range d.keys {
			if b := d.items[key]; b.maybe {
				r.perhaps(func() flow { into.set(r, key, nil); return onward })
			} else {
				into.set(r, key, b.value)
			}
		}
		return
	}
	if d, ok := from.(*dict); ok {
		from = r.pairs(d)
	} else if n, ok := from.(names); ok {
		from = r.pairs(n.snapshot(r))
	}
	items, exact := r.items(from)
	if d, ok := into.(*dict); ok && !exact {
		d.forget(r)
	}
	for _, item := range items {
		pair, exact := r.items(item)
		if !exact || len(pair) != 2 {
			pair = []value{nil, nil}
		}
		into.set(r, pair[0], pair[1])
	}
	if d, ok := into.(*dict); ok && !exact {
		d.open, d.bounded = true, false
	} else if !exact {
		into.set(r, nil, nil)
	}
}

func (r *reader) dictOf(from value) *dict {
	d := r.dict()
	r.merge(d, from)
	return d
}

// view returns something for each key of a dict.
func (r *reader) view(d *dict, of func(key value) value) *sequence {
	s := r.collect(pysyntax.List, d)
	for i, key := range s.items {
		s.items[i] = of(key)
	}
	return s
}

func (r *reader) pairs(d *dict) *sequence {
	return r.view(d, func(key value) value { return r.tuple(key, d.items[key].value) })
}

func (r *reader) mappingMethod(m mapping, name string, a arguments) value {
	d, isDict := m.(*dict)
	if n, ok := m.(names); ok && (name == "items" || name == "values" || name == "copy") {
		d, isDict = n.snapshot(r), true
	}
	switch {
	case name == "get" || name == "pop" || name == "setdefault":
		v, found := m.get(r, a.get(0))
		otherwise := a.at(1, "default", none{})
		switch {
		case name == "pop":
			if m.remove(r, a.get(0)); found != yes && len(a.list) < 2 {
				return r.slip()
			}
		case name == "setdefault" && (found == no || found == maybe && (m == moduleTable{} || m == environment{} && r.isUnset(a.get(0)))):
			m.set(r, a.get(0), otherwise)
		case name == "setdefault" && found == maybe:
			r.perhaps(func() flow { m.set(r, a.get(0), nil); return onward })
		}
		if v == (localRank{}) {
			return v
		}
		return [...]value{no: otherwise, maybe: nil, yes: v}[found]
	case name == "update":
		if len(a.list) > 0 || a.vague {
			r.merge(m, a.get(0))
		}
		for _, k := range a.keywords {
			m.set(r, k.name, k.value)
		}
		return none{}
	case name == "keys" && isDict:
		return d // which serves for a loop and for "in"
	case name == "items" && isDict:
		return r.pairs(d)
	case name == "values" && isDict:
		return r.view(d, func(key value) value { return d.items[key].value })
	case name == "copy" && isDict:
		return r.dictOf(d)
	case name != "keys" && name != "items" && name != "values" && name != "copy":
		r.escape(m)
	}
	return nil
}

// names is a scope as a mapping: globals(), or a __dict__.
type names struct{ *scope }

func (n names) get(_ *reader, key value) (value, truth) {
	name, _ := key.(string)
	if b, found := n.vars[name]; found {
		return b.value, b.there()
	}
	if n.isClass && !n.open && name != "" && !strings.HasPrefix(name, "__") {
		return nil, no
	}
	return nil, maybe
}

func (n names) set(r *reader, key, v value) {
	if name, ok := key.(string); ok {
		r.interest++
		r.bind(n.scope, name, v)
	} else if n.open = true; !r.inDoubt() {
		r.spend(len(n.vars) / 4)
		for name, b := range n.vars { // it may replace a constant
			if _, isFlag := b.value.(bool); isFlag || name == "__version__" || b.value == (none{}) && name != "__file__" {
				n.vars[name] = binding{maybe: b.maybe}
			}
		}
	}
}

func (n names) remove(r *reader, key value) {
	if name, ok := key.(string); ok {
		r.unbind(n.scope, name)
	}
}

// snapshot has the names in an order of its own, and is open unless they are a function's.
func (n names) snapshot(r *reader) *dict {
	d := r.dict()
	if d.open = n.lasting; n.lasting {
		return d
	}
	for name, b := range n.vars {
		d.put(name, b)
	}
	sortTexts(d.keys)
	return d
}
