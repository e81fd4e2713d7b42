package cmdline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxOperand bounds the work of one pattern.
const maxOperand = 1 << 10

// scope gives the expander a shell's variables, and notes whether it asks for one that is not known.
type scope struct {
	*shell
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
	case !declared && name != "IFS" && !known().Deciding.Has(name):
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
			settled[i] = s.standIn(s.try(p))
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
	own := *p
	if p.Exp != nil && strings.ContainsAny(p.Exp.Op.String(), "-=+") {
		if _, declared := s.vars[p.Param.Value]; !declared { // the script expects it to be unset
			s.vars[p.Param.Value] = expand.Variable{}
		}
		if p.Exp.Word != nil {
			own.Exp = &syntax.Expansion{Op: p.Exp.Op, Word: &syntax.Word{Parts: s.settle(p.Exp.Word.Parts)}}
		}
	}
	if p.End().Offset()-p.Pos().Offset() > maxOperand || !Known(s.try(&own)) {
		return s.standIn(Unknown)
	}
	return &own
}

// try returns the value of a part, unless that is costly or rests on what is not known.
func (s *shell) try(part syntax.WordPart) string {
	c, before := &scope{shell: s}, s.steps
	if p, ok := part.(*syntax.ParamExp); ok && p.Param != nil {
		c.Get(p.Param.Value)
	}
	if c.unknown || c.long {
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
		if slices.ContainsFunc(word.Parts, hasQuotedDefault) && strings.ContainsAny(s.value(word), " \t\n") {
			fields = append(fields, Unknown)
			continue
		}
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

// hasQuotedDefault tells ${A:-"b c"}, which the expander would split where a shell does not.
func hasQuotedDefault(part syntax.WordPart) bool {
	p, ok := part.(*syntax.ParamExp)
	return ok && p.Exp != nil && p.Exp.Word != nil && slices.ContainsFunc(p.Exp.Word.Parts, func(part syntax.WordPart) bool {
		_, double := part.(*syntax.DblQuoted)
		_, single := part.(*syntax.SglQuoted)
		return double || single
	})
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
