package pyimports

import (
	"strconv"
	"strings"

	"envcheck/probe/internal/pysyntax"
)

// textMethod is a method of str.
func (r *reader) textMethod(s, name string, a arguments) value {
	first, hasText := a.text(0)
	bare := len(a.list)+len(a.keywords) == 0
	switch {
	case name == "format":
		return r.format(s, a)
	case name == "join":
		items, exact := r.items(a.get(0))
		var parts []value
		for _, item := range items {
			parts = append(parts, s, item)
		}
		if !exact {
			parts = append(parts, s, nil)
		}
		return r.joined(parts[min(1, len(parts)):]...)
	case (name == "startswith" || name == "endswith") && len(a.list) == 1:
		return r.hasEnd(s, name == "startswith", a.get(0)).value()
	case name == "split" || name == "rsplit":
		return r.split(s, name == "rsplit", a)
	case bare && name == "lower":
		return strings.ToLower(s)
	case bare && name == "upper":
		return strings.ToUpper(s)
	case bare && (name == "isdigit" || name == "isdecimal" || name == "isnumeric"):
		return s != "" && strings.Trim(s, "0123456789") == ""
	case bare && strings.HasSuffix(name, "strip"):
		first = " \t\n\r\f\v"
	case name == "replace" && len(a.list) == 2 && hasText:
		if with, ok := a.text(1); ok && len(s)*len(with) < 16*maxText {
			return r.text(strings.ReplaceAll(s, first, with))
		}
		return nil
	case !hasText || len(a.list) != 1:
		return nil
	}
	switch name {
	case "strip":
		return strings.Trim(s, first)
	case "lstrip":
		return strings.TrimLeft(s, first)
	case "rstrip":
		return strings.TrimRight(s, first)
	case "removeprefix":
		return strings.TrimPrefix(s, first)
	case "removesuffix":
		return strings.TrimSuffix(s, first)
	case "count":
		return strings.Count(s, first)
	case "partition":
		if before, after, found := strings.Cut(s, first); found {
			return r.tuple(before, first, after)
		}
		return r.tuple(s, "", "")
	case "rpartition":
		if i := strings.LastIndex(s, first); i >= 0 {
			return r.tuple(s[:i], first, s[i+len(first):])
		}
		return r.tuple("", "", s)
	}
	return nil
}

func (r *reader) hasEnd(s string, start bool, ends value) truth {
	if _, one := ends.(string); one {
		ends = r.tuple(ends)
	}
	items, exact := r.items(ends)
	found := sure(exact).not() / 2
	for _, item := range items {
		if end, ok := item.(string); !ok {
			found = max(found, maybe)
		} else if start && strings.HasPrefix(s, end) || !start && strings.HasSuffix(s, end) {
			return yes
		}
	}
	return found
}

func (r *reader) split(s string, fromRight bool, a arguments) value {
	most, ok := a.at(1, "maxsplit", -1).(int)
	separator, hasSeparator := a.at(0, "sep", none{}).(string)
	r.spend(len(s) / 16)
	if ok && most < 0 && a.at(0, "sep", none{}) == (none{}) {
		return r.texts(strings.Fields(s))
	}
	if !ok || !hasSeparator || separator == "" {
		return nil
	}
	parts := strings.Split(s, separator)
	switch kept := len(parts) - most; {
	case most < 0 || kept <= 1:
	case fromRight:
		parts = append([]string{strings.Join(parts[:kept], separator)}, parts[kept:]...)
	default:
		parts = strings.SplitN(s, separator, most+1)
	}
	return r.texts(parts)
}

// format is str.format.
func (r *reader) format(s string, a arguments) value {
	var parts []value
	for next := 0; ; {
		i := strings.IndexAny(s, "{}")
		if i < 0 {
			return r.joined(append(parts, s)...)
		}
		if parts = append(parts, s[:i]); i+1 < len(s) && s[i+1] == s[i] {
			parts, s = append(parts, s[i:i+1]), s[i+2:]
			continue
		}
		field, rest, _ := strings.Cut(s[i+1:], "}")
		index, err := strconv.Atoi(field)
		if field == "" || field[0] == ':' || field[0] == '!' {
			index, next = next, next+1
		}
		if field != "" && (err != nil || index < 0) {
			index = len(a.list)
		}
		parts, s = append(parts, a.at(index, field, nil)), rest
	}
}

// percent is the % of str.
func (r *reader) percent(s string, v value) value {
	items := []value{v}
	if t, ok := v.(*sequence); ok && t.kind == pysyntax.Tuple && t.exact() {
		items = t.items
	}
	var parts []value
	for {
		before, after, found := strings.Cut(s, "%")
		if parts = append(parts, before); !found || after == "" {
			return r.joined(parts...)
		}
		var part value
		if after[0] == '%' {
			part = "%"
		} else if len(items) > 0 {
			if _, isInt := items[0].(int); after[0] == 's' || after[0] == 'd' && isInt {
				part = items[0]
			}
			items = items[1:]
		}
		parts, s = append(parts, part), after[1:]
	}
}
