package script

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// outcome is what is known of a command's exit status.
type outcome int

const (
	undecided outcome = iota
	// likely is that of an ordinary command: a chain goes on after it, but it decides no condition.
	likely
	succeeds
	fails
)

func (o outcome) not() outcome {
	if o == succeeds || o == fails {
		return outcomeOf(o == fails)
	}
	return undecided
}

func outcomeOf(holds bool) outcome {
	if holds {
		return succeeds
	}
	return fails
}

// perhaps follows statements that may not run.
func (r *runner) perhaps(follow func()) {
	r.doubt++
	follow()
	r.doubt--
}

// chain follows &&, || and pipes. They nest to the left, as deep as the chain is long, so it takes them in a loop.
func (r *runner) chain(last *syntax.BinaryCmd) outcome {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		link, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Negated {
			break
		}
		links = append(links, link)
	}
	result := r.statement(links[len(links)-1].X)
	for i := len(links) - 1; i >= 0; i-- {
		link := links[i]
		and, or := link.Op == syntax.AndStmt, link.Op == syntax.OrStmt
		switch {
		case and && result == fails, or && result == succeeds:
		case and && result == undecided:
			r.perhaps(func() { r.statement(link.Y) })
		case or && result != fails:
			r.perhaps(func() { r.statement(link.Y) })
			result = likely
		case and && result == likely:
			if result = r.statement(link.Y); result == succeeds && !r.installed {
				result = likely
			}
		default:
			result = r.statement(link.Y)
		}
	}
	return result
}

func (r *runner) ifClause(c *syntax.IfClause) {
	defer func(doubt int) { r.doubt = doubt }(r.doubt)
	for ; c != nil; c = c.Else {
		switch r.list(c.Cond) {
		case succeeds:
			r.list(c.Then)
			return
		case fails:
		default:
			r.doubt++
			r.list(c.Then)
		}
	}
}

func (r *runner) caseClause(c *syntax.CaseClause) {
	defer func(doubt int) { r.doubt = doubt }(r.doubt)
	subject := r.value(c.Word)
	for _, item := range c.Items {
		result := fails
		for _, pattern := range item.Patterns {
			result = either(result, r.matches(subject, r.value(pattern)))
		}
		if result == undecided {
			r.doubt++
		}
		if result != fails {
			r.list(item.Stmts)
		}
		if result == succeeds {
			return
		}
	}
}

func (r *runner) forClause(c *syntax.ForClause) {
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok || len(loop.Items) == 0 {
		if ok {
			r.set(loop.Name.Value, Unknown)
		}
		r.perhaps(func() { r.list(c.Do) })
		return
	}
	for _, item := range r.words(loop.Items) {
		if strings.ContainsAny(item.text, "*?{") && !strings.Contains(item.text, "=") {
			item.text = Unknown
		}
		r.set(loop.Name.Value, item.text)
		r.list(c.Do)
		if stopped := r.stopped; stopped == "break" || stopped == "continue" {
			if r.stopped = ""; stopped == "break" {
				return
			}
		}
	}
}

func either(a, b outcome) outcome {
	switch {
	case a == succeeds || b == succeeds:
		return succeeds
	case a == fails && b == fails:
		return fails
	}
	return undecided
}

func (r *runner) matches(subject, pattern string) outcome {
	if !r.Spend(1) || strings.Contains(subject+pattern, Unknown) || len(subject)+len(pattern) > maxOperand {
		return undecided
	}
	// To a shell's pattern a slash is like any other character.
	matches, err := path.Match(strings.ReplaceAll(pattern, "/", separator), strings.ReplaceAll(subject, "/", separator))
	if err != nil {
		return undecided
	}
	return outcomeOf(matches)
}

// test decides [ ... ] where it compares strings that are known.
func (r *runner) test(args ...string) outcome {
	switch {
	case strings.Contains(strings.Join(args, ""), Unknown):
	case len(args) > 1 && len(args) < 5 && args[0] == "!":
		return r.test(args[1:]...).not()
	case len(args) == 1:
		return outcomeOf(args[0] != "")
	case len(args) == 2 && (args[0] == "-n" || args[0] == "-z"):
		return outcomeOf((args[1] == "") == (args[0] == "-z"))
	case len(args) == 3 && (args[1] == "=" || args[1] == "==" || args[1] == "-eq"):
		return outcomeOf(args[0] == args[2])
	case len(args) == 3 && (args[1] == "!=" || args[1] == "-ne"):
		return outcomeOf(args[0] != args[2])
	}
	return undecided
}

// testExpression decides [[ ... ]].
func (r *runner) testExpression(x syntax.TestExpr) outcome {
	switch x := x.(type) {
	case *syntax.Word:
		return r.test(r.value(x))
	case *syntax.ParenTest:
		return r.testExpression(x.X)
	case *syntax.UnaryTest:
		if x.Op == syntax.TsNot {
			return r.testExpression(x.X).not()
		}
		return r.test(x.Op.String(), r.operand(x.X))
	case *syntax.BinaryTest:
		switch x.Op {
		case syntax.OrTest:
			return either(r.testExpression(x.X), r.testExpression(x.Y))
		case syntax.AndTest:
			return either(r.testExpression(x.X).not(), r.testExpression(x.Y).not()).not()
		case syntax.TsMatch, syntax.TsMatchShort:
			return r.matches(r.operand(x.X), r.operand(x.Y))
		case syntax.TsNoMatch:
			return r.matches(r.operand(x.X), r.operand(x.Y)).not()
		}
		return r.test(r.operand(x.X), x.Op.String(), r.operand(x.Y))
	}
	return undecided
}

func (r *runner) operand(x syntax.TestExpr) string {
	if w, ok := x.(*syntax.Word); ok {
		return r.value(w)
	}
	return Unknown
}
