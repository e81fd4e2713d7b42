package cmdline

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func variable(value string, exported bool) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value, Exported: exported}
}

func array(values ...string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: values}
}

func (s *shell) set(name string, v expand.Variable) {
	old := s.vars[name]
	exported := v.Exported || old.Exported || s.exportsAll
	if s.doubt && (old.Set != v.Set || old.Str != v.Str || v.List != nil || old.Exported != exported) {
		v = variable(Unknown, false)
	}
	v.Exported = exported && v.Set
	s.vars[name] = v
}

func (s *shell) unset(name string) { s.set(name, expand.Variable{}) }

func (s *shell) assign(a *syntax.Assign, export bool) {
	if a.Name == nil {
		return
	}
	old := s.vars[a.Name.Value]
	v := old
	switch {
	case a.Naked && !old.Set:
		v = expand.Variable{Exported: export}
		s.vars[a.Name.Value] = v // so that a later value is exported
		return
	case a.Naked:
	case a.Index != nil:
		v = variable(Unknown, false)
	case a.Array != nil:
		if v = array(); a.Append {
			v.List = slices.Clone(old.List)
			s.spend(len(v.List))
		}
		for _, element := range a.Array.Elems {
			if element.Index != nil || element.Value == nil {
				v = array(Unknown)
				break
			}
			v.List = append(v.List, s.fields(element.Value)...)
		}
	case a.Append:
		v = variable(old.Str+s.value(a.Value), false)
		s.spend(len(v.Str) / bytesPerStep)
	default:
		v = variable(s.value(a.Value), false)
	}
	v.Exported = export
	s.set(a.Name.Value, v)
}

func (s *shell) declare(c *syntax.DeclClause) {
	export := c.Variant.Value == "export"
	for _, a := range c.Args {
		if a.Name != nil {
			s.assign(a, export)
			continue
		}
		for _, word := range s.fields(a.Value) { // an option, or a quoted NAME=value
			if name, value, ok := strings.Cut(word, "="); ok && syntax.ValidName(name) {
				s.set(name, variable(value, export))
			} else if export = export || word == "-x"; word != "-x" && word != "-a" && word != "-r" {
				s.stop("%s may change what the job finds", Show(c.Variant.Value, name))
			}
		}
	}
}

// Undecided returns a name among these that decides which program, modules or libraries a job gets, or "".
func Undecided(unsettled []string) string {
	for _, name := range unsettled {
		if !Known(name) || known().Deciding.Has(name) {
			return name
		}
	}
	return ""
}
