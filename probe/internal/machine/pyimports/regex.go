package pyimports

import (
	"regexp"
	"strings"

	"envcheck/probe/internal/pysyntax"
)

// regexModels are those of the module re. Go's syntax is a subset of Python's, which is enough for versions.
func regexModels() map[string]model {
	models := map[string]model{"compile": func(_ *reader, a arguments) value {
		pattern, ok := a.text(0)
		if !ok || len(a.list)+len(a.keywords) > 1 {
			return nil
		}
		return regex(pattern)
	}}
	for _, name := range []string{"match", "fullmatch", "search", "findall", "split", "sub"} {
		models[name] = func(r *reader, a arguments) value {
			if pattern, ok := a.text(0); ok {
				return r.regexMethod(regex(pattern), name, arguments{list: a.list[1:], keywords: a.keywords})
			}
			return r.slip()
		}
	}
	return models
}

// regex is a compiled pattern.
type regex string

func (r *reader) regexMethod(pattern regex, name string, a arguments) value {
	count := 1
	if name == "sub" {
		count = 2
	}
	text, ok := a.text(count - 1)
	if !ok || len(a.list) != count || a.keywords != nil || len(text) > maxMatched || strings.Contains(text, "\n") || !isASCII(text) {
		return r.slip()
	}
	source := map[string]string{"match": `^(?:` + string(pattern) + `)`, "fullmatch": `^(?:` + string(pattern) + `)$`}[name]
	if source == "" {
		source = string(pattern)
	}
	re, compiled := r.patterns[source]
	if !compiled && len(pattern) <= maxMatched && !strings.Contains(source, "{,") {
		r.spend(1000)
		re, _ = regexp.Compile(source) // what Go lacks is not known
		r.patterns[source] = re
	}
	if r.spend(len(text)); re == nil {
		return r.slip()
	}
	with, _ := a.text(0)
	switch {
	case name == "match" || name == "fullmatch" || name == "search":
		return r.match(re, text)
	case re.MatchString(""): // the two differ on empty matches
	case name == "findall":
		found := r.sequence(pysyntax.List)
		for _, groups := range re.FindAllStringSubmatch(text, -1) {
			if len(groups) > 2 {
				found.add(r.tuple(r.texts(groups[1:]).items...))
			} else {
				found.add(groups[len(groups)-1])
			}
		}
		return found
	case name == "split" && re.NumSubexp() == 0:
		return r.texts(re.Split(text, -1))
	case name == "sub" && a.get(0) == with && !strings.Contains(with, `\`):
		return r.text(re.ReplaceAllLiteralString(text, with))
	}
	return nil
}

func (r *reader) match(re *regexp.Regexp, text string) value {
	bounds := re.FindStringSubmatchIndex(text)
	if bounds == nil {
		return none{}
	}
	groups := make([]value, len(bounds)/2)
	for i := range groups {
		if groups[i] = (none{}); bounds[2*i] >= 0 {
			groups[i] = text[bounds[2*i]:bounds[2*i+1]]
		}
	}
	group := &native{"group", func(_ *reader, a arguments) value {
		which := a.at(0, "", 0)
		if name, ok := which.(string); ok {
			which = re.SubexpIndex(name)
		}
		if i, ok := which.(int); ok && i >= 0 && i < len(groups) && len(a.list) < 2 {
			return groups[i]
		}
		return nil
	}}
	return &record{fields: map[string]value{"group": group, "__getitem__": group, "groups": &native{"groups", func(r *reader, a arguments) value {
		if len(a.list)+len(a.keywords) > 0 {
			return nil
		}
		return r.tuple(groups[1:]...)
	}}}}
}
