package cmdline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	bytesPerStep = 16
	// maxOperand bounds the work of one pattern.
	maxOperand = 1 << 10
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

// scope gives the expander a shell's variables, and notes whether it asks for one that is not known.
type scope struct {
	*shell
	// optional names a variable that has a default.
	optional      string
	unknown, long bool
}

func (c *scope) Get(name string) expand.Variable {
	v, declared := c.vars[name]
	switch position, err := strconv.Atoi(name); {
	case name == "0":
		v = variable(c.name, false)
	case name == "@" || name == "*":
		v = array(append([]string{}, c.args...)...)
	case err == nil && position > 0:
		if !Known(c.args[:min(position, len(c.args))]...) {
			v = variable(Unknown, false)
		} else if position <= len(c.args) {
			v = variable(c.args[position-1], false)
		}
	case name == "PWD":
		v = variable(c.dir, false)
	case name == "BASH_SOURCE":
		v = array(cmp.Or(c.file, c.name))
	case !declared && name != "IFS" && name != c.optional && !known().Deciding.Has(name):
		v = variable(Unknown, false) // the job may be started with more variables than the check is
	}
	size := len(v.Str) + len(strings.Join(v.List, " "))
	c.unknown, c.long = c.unknown || !Known(v.Str) || !Known(v.List...), c.long || size > maxOperand
	if !c.spend(size / bytesPerStep) {
		return expand.Variable{}
	}
	return v
}

func (c *scope) Set(name string, v expand.Variable) error {
	c.set(name, v)
	return nil
}

func (*scope) Each(func(string, expand.Variable) bool) {}

// settle replaces what the expander cannot do, or would get wrong where a value is not known.
func (s *shell) settle(parts []syntax.WordPart) []syntax.WordPart {
	settled := slices.Clone(parts)
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
		case *syntax.DblQuoted:
			settled[i] = &syntax.DblQuoted{Parts: s.settle(p.Parts)}
		case *syntax.CmdSubst:
			sub := s.subshell()
			sub.output, sub.doubt = &strings.Builder{}, false
			line := s.line
			if !sub.list(p.Stmts) {
				sub.output.WriteString(Unknown)
			}
			s.line, settled[i] = line, s.standIn(strings.TrimRight(sub.output.String(), "\n"))
		case *syntax.ParamExp:
			if p.Exp != nil || p.Repl != nil || p.Slice != nil || p.Length || p.Excl {
				settled[i] = s.operate(p)
			}
		case *syntax.ArithmExp:
			settled[i] = s.standIn(s.try(p, ""))
		default:
			settled[i] = s.standIn(Unknown)
		}
	}
	return settled
}

// standIn returns a parameter with some value, which is then split as the part that it stands for would be.
func (s *shell) standIn(value string) syntax.WordPart {
	s.spend(1)
	name := "part " + strconv.Itoa(s.steps)
	s.vars[name] = variable(value, false)
	return &syntax.ParamExp{Param: &syntax.Lit{Value: name}}
}

// operate settles a parameter that has an operator.
func (s *shell) operate(p *syntax.ParamExp) syntax.WordPart {
	if p.Param == nil || p.Excl {
		return s.standIn(Unknown)
	}
	own, optional := *p, ""
	if p.Exp != nil && strings.ContainsAny(p.Exp.Op.String(), "-=+") {
		if optional = p.Param.Value; p.Exp.Word != nil {
			own.Exp = &syntax.Expansion{Op: p.Exp.Op, Word: &syntax.Word{Parts: s.settle(p.Exp.Word.Parts)}}
		}
	}
	value := s.try(&own, optional)
	if p.Slice != nil && Known(value) { // "${@:2}" is several words
		return p
	}
	return s.standIn(value)
}

func (s *shell) try(part syntax.WordPart, optional string) string {
	c, before := &scope{shell: s, optional: optional}, s.steps
	if p, ok := part.(*syntax.ParamExp); ok && p.Param != nil {
		c.Get(p.Param.Value)
	}
	if c.unknown || c.long || part.End().Offset()-part.Pos().Offset() > maxOperand {
		return Unknown
	}
	value, err := expand.Literal(&expand.Config{Env: c}, &syntax.Word{Parts: []syntax.WordPart{part}})
	if !s.spend((s.steps-before)*bytesPerStep+len(value)/bytesPerStep) || err != nil || c.unknown {
		return Unknown
	}
	return value
}

// fields expands words as arguments. It leaves patterns of file names as they are.
func (s *shell) fields(words ...*syntax.Word) (fields []string) {
	for _, word := range words {
		for field, err := range expand.FieldsSeq(&expand.Config{Env: &scope{shell: s}}, &syntax.Word{Parts: s.settle(word.Parts)}) {
			if err != nil || !s.spend(1+len(field)/bytesPerStep) {
				fields = append(fields, Unknown)
				break
			}
			fields = append(fields, field)
		}
	}
	return fields
}

// value expands a word without splitting it.
func (s *shell) value(word *syntax.Word) string { return s.expandBy(expand.AssignValue, word) }

func (s *shell) expandBy(expander func(*expand.Config, *syntax.Word) (string, error), word *syntax.Word) string {
	if word == nil {
		return ""
	}
	value, err := expander(&expand.Config{Env: &scope{shell: s}}, &syntax.Word{Parts: s.settle(word.Parts)})
	if err != nil {
		return Unknown
	}
	return value
}

// document returns the text of a here-document.
func (s *shell) document(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	text := r.Hdoc.Lit()
	if end := r.Word.Lit(); end != "" && !strings.Contains(end, `\`) { // it is not quoted
		text = s.expandBy(expand.Document, r.Hdoc)
	}
	if r.Op != syntax.DashHdoc {
		return text
	}
	var stripped strings.Builder
	for line := range strings.Lines(text) {
		stripped.WriteString(strings.TrimLeft(line, "\t"))
	}
	return stripped.String()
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
