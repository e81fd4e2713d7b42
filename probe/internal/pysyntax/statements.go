package pysyntax

import "strings"

// statements reads the lines that have one indentation.
func (p *parser) statements(indent int) []Node {
	mark := len(p.pending)
	for p.kind != endOfFile && p.indent == indent {
		p.statement()
	}
	return p.collect(mark)
}

// block reads a colon and what belongs to it.
func (p *parser) block() Node {
	p.descend()
	n, outer := Node{Kind: Block, Line: p.line}, p.indent
	if p.expect(":"); p.kind != endOfLine {
		mark := len(p.pending)
		p.simpleStatements()
		n.Kids = p.collect(mark)
	} else {
		if p.startLine(); p.indent <= outer {
			p.fail("expected an indented block")
		}
		if n.Kids = p.statements(p.indent); p.indent > outer && p.kind != endOfFile {
			p.fail("the indentation is wrong")
		}
	}
	p.depth--
	return n
}

// continues takes a keyword that goes on with the statement at an indentation.
func (p *parser) continues(indent int, word string) bool { return p.indent == indent && p.accept(word) }

func (p *parser) optionalBlock(indent int, word string) Node {
	if p.continues(indent, word) {
		return p.block()
	}
	return Node{}
}

func (p *parser) statement() {
	mark := len(p.pending)
	for p.accept("@") {
		p.add(p.item())
		p.endLine()
	}
	decorators := p.collect(mark)
	line, indent, async := p.line, p.indent, p.accept("async")
	switch {
	case p.word == "def":
		p.add(p.def(decorators, async))
	case p.accept("class"):
		p.add(p.class(line, decorators))
	case p.accept("if"):
		p.add(p.conditional(line, indent, 0))
	case p.accept("while"):
		p.add(p.node(While, line, "", p.item(), p.block(), p.optionalBlock(indent, "else")))
	case p.accept("for"):
		target := p.targets()
		p.expect("in")
		p.add(p.node(For, line, "", target, p.expressions(), p.block(), p.optionalBlock(indent, "else")))
	case p.accept("try"):
		p.add(p.try(line, indent))
	case p.accept("with"):
		p.add(p.with(line))
	case p.isSoftKeyword("match") && p.lastOnLine() == ":":
		p.add(p.match(line, indent))
	default:
		p.simpleStatements()
	}
}

func (p *parser) isSoftKeyword(word string) bool {
	return p.kind == identifier && string(p.source[p.start:p.at]) == word
}

// lookAhead returns a parser that reads on without moving this one.
func (p *parser) lookAhead() *parser {
	return &parser{source: p.source, at: p.at, line: p.line, brackets: p.brackets, kind: p.kind, word: p.word}
}

func (p *parser) lastOnLine() (word string) {
	for ahead := p.lookAhead(); ahead.kind != endOfLine && ahead.kind != endOfFile; ahead.next() {
		word = ahead.word
	}
	return word
}

func (p *parser) class(line int32, decorators []Node) Node {
	name, mark := p.name(), len(p.pending)
	generic := p.typeParameters()
	if p.word == "(" {
		p.arguments()
	}
	bases := Node{Kind: Tuple, Kids: p.collect(mark)}
	if generic {
		bases.Text = "generic"
	}
	if p.word != ":" {
		p.fail("expected :")
	}
	n := p.node(Class, line, name, Node{Kind: Tuple, Kids: decorators}, bases)
	n.Func = &Func{Name: name, Start: p.base + p.start, Line: p.line, indent: p.indent, class: true}
	p.skipBody(n.Func)
	return n
}

func (p *parser) conditional(line int32, indent, length int) Node {
	p.link(&length)
	condition, then := p.item(), p.block()
	if next := p.line; p.continues(indent, "elif") {
		return p.node(If, line, "", condition, then, p.node(Block, next, "", p.conditional(next, indent, length)))
	}
	return p.node(If, line, "", condition, then, p.optionalBlock(indent, "else"))
}

func (p *parser) try(line int32, indent int) Node {
	mark := len(p.pending)
	body := p.block()
	p.pending = append(p.pending, body, Node{}, Node{})
	for at := p.line; p.continues(indent, "except"); at = p.line {
		var types Node
		var name string
		if p.accept("*") {
			p.feature("except*")
		}
		if p.word != ":" {
			types = p.expressions()
		}
		if p.accept("as") {
			name = p.name()
		}
		p.add(p.node(Handler, at, name, types, p.block()))
	}
	otherwise, finally := p.optionalBlock(indent, "else"), p.optionalBlock(indent, "finally")
	p.pending[mark+1], p.pending[mark+2] = otherwise, finally
	return Node{Kind: Try, Line: line, Kids: p.collect(mark)}
}

// with gives each manager a statement of its own, one inside the other.
func (p *parser) with(line int32) Node {
	bracketed := false
	if ahead := p.lookAhead(); p.word == "(" {
		for ahead.brackets > 0 && ahead.kind != endOfFile {
			ahead.next()
		}
		ahead.next()
		bracketed = ahead.word == ":" && p.accept("(")
	}
	var items []Node
	for length := 0; p.startsValue(); p.link(&length) {
		manager, target := p.item(), Node{}
		if p.accept("as") {
			target = p.binary(bitwise)
		}
		if items = append(items, manager, target); !p.accept(",") {
			break
		}
	}
	if bracketed {
		p.expect(")")
	}
	body := p.block()
	for i := len(items) - 2; i >= 0; i -= 2 {
		body = p.node(Block, line, "", p.node(With, line, "", items[i], items[i+1], body))
	}
	return body
}

// match keeps of the patterns only the names that they may capture.
func (p *parser) match(line int32, indent int) Node {
	p.feature("match")
	p.next()
	mark := len(p.pending)
	subject := p.expressions()
	p.pending = append(p.pending, subject, Node{})
	p.expect(":")
	p.endLine()
	var captured []Node
	for p.indent > indent && p.isSoftKeyword("case") {
		guard := false
		for p.next(); p.word != ":" || p.brackets > 0; {
			switch {
			case p.kind == endOfLine || p.kind == endOfFile:
				p.fail("expected :")
			case p.accept("."):
				p.next()
			case p.kind == identifier:
				if name := p.name(); !guard && p.word != "." && p.word != "(" && p.word != "=" {
					captured = append(captured, Node{Kind: Name, Line: p.line, Text: name})
				}
			default:
				guard = guard || p.word == "if"
				p.next()
			}
		}
		p.add(p.block())
	}
	p.pending[mark+1] = Node{Kind: Tuple, Kids: captured}
	return Node{Kind: Match, Line: line, Kids: p.collect(mark)}
}

func (p *parser) endLine() {
	if p.kind != endOfLine && p.kind != endOfFile {
		p.fail("expected the end of the line")
	}
	p.startLine()
}

func (p *parser) simpleStatements() {
	for {
		// A docstring is not worth decoding.
		if next := p.peek(p.at); p.kind == quoted && (next == '\n' || next == '\r') {
			p.next()
		} else if n := p.simpleStatement(); n.Kind != Absent {
			p.add(n)
		}
		if !p.accept(";") || p.kind == endOfLine || p.kind == endOfFile {
			break
		}
	}
	p.endLine()
}

func (p *parser) optional(introduced bool, part func(*parser) Node) Node {
	if introduced {
		return part(p)
	}
	return Node{}
}

func (p *parser) simpleStatement() Node {
	line, word := p.line, p.word
	switch {
	case word == "":
		return p.assignment()
	case p.accept("pass"):
		return Node{}
	case p.accept("break"):
		return Node{Kind: Break, Line: line}
	case p.accept("continue"):
		return Node{Kind: Continue, Line: line}
	case p.accept("return"):
		return p.node(Return, line, "", p.optional(p.startsValue(), (*parser).expressions))
	case p.accept("raise"):
		return p.node(Raise, line, "", p.optional(p.startsValue(), (*parser).expression), p.optional(p.accept("from"), (*parser).expression))
	case p.accept("assert"):
		return p.node(Assert, line, "", p.item(), p.optional(p.accept(","), (*parser).expression))
	case p.accept("del"):
		return p.node(Delete, line, "", p.expressions())
	case p.accept("global") || p.accept("nonlocal"):
		return p.aliases(Declare, line, word)
	case p.accept("import"):
		return p.aliases(Import, line, "")
	case p.accept("from"):
		module := ""
		for ; p.word == "." || p.word == "..."; p.next() {
			module += p.word
			if len(module) > MaxDepth {
				p.fail("it nests too deep")
			}
		}
		if p.kind == identifier {
			module += p.dotted()
		}
		p.expect("import")
		return p.aliases(From, line, module)
	}
	return p.assignment()
}

func (p *parser) dotted() string {
	name := p.name()
	for length := 0; p.accept("."); p.link(&length) {
		name += "." + p.name()
	}
	return name
}

func (p *parser) aliases(kind Kind, line int32, text string) Node {
	mark, bracketed := len(p.pending), p.accept("(")
	if p.accept("*") {
		p.add(Node{Kind: Alias, Line: line, Text: "*"})
	}
	for p.kind == identifier {
		alias := Node{Kind: Alias, Line: line, Text: p.dotted()}
		if p.accept("as") {
			alias = p.node(Alias, line, alias.Text, Node{Kind: Name, Line: line, Text: p.name()})
		}
		if p.add(alias); !p.accept(",") {
			break
		}
	}
	if bracketed {
		p.expect(")")
	}
	n := Node{Kind: kind, Line: line, Text: text, Kids: p.collect(mark)}
	if kind != Declare {
		p.file.Imports = append(p.file.Imports, n)
	}
	return n
}

func (p *parser) assignment() Node {
	line, first := p.line, p.expressions()
	switch operator := p.word; {
	case first.Kind == Name && first.Text == "type" && p.kind == identifier:
		p.feature("type")
		target := Node{Kind: Name, Line: line, Text: p.name()}
		p.typeParameters()
		p.expect("=")
		p.expression()
		return p.node(Assign, line, "", Node{Kind: Opaque}, target)
	case p.accept(":"):
		return p.node(Annotate, line, "", first, p.expression(), p.optional(p.accept("="), (*parser).expressions))
	case operator == "=":
		mark := len(p.pending)
		for p.add(Node{}); p.accept("="); first = p.expressions() {
			p.add(first)
		}
		p.pending[mark] = first
		return Node{Kind: Assign, Line: line, Kids: p.collect(mark)}
	case len(operator) > 1 && strings.HasSuffix(operator, "="):
		p.next()
		return p.node(Augment, line, operator[:len(operator)-1], first, p.expressions())
	}
	return first
}
