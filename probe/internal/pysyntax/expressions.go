package pysyntax

// startsValue reports whether the token can begin an expression.
func (p *parser) startsValue() bool {
	switch p.word {
	case "(", "[", "{", "-", "+", "~", "*", "...", "not", "lambda", "await", "yield", "None", "True", "False":
		return true
	}
	return p.kind == identifier || p.kind == number || p.kind == quoted
}

// commaList reads one part, or a tuple of them that has no brackets.
func (p *parser) commaList(part func(*parser) Node) Node {
	first := part(p)
	if p.word != "," {
		return first
	}
	mark := len(p.pending)
	p.add(first)
	for p.accept(",") && p.startsValue() {
		p.add(part(p))
	}
	return Node{Kind: Tuple, Line: first.Line, Kids: p.collect(mark)}
}

func (p *parser) expressions() Node { return p.commaList((*parser).item) }

// targets stops before "in".
func (p *parser) targets() Node {
	return p.commaList(func(p *parser) Node {
		if line := p.line; p.accept("*") {
			return p.node(Star, line, "", p.binary(bitwise))
		}
		return p.binary(bitwise)
	})
}

// item is an expression that may have stars or a walrus.
func (p *parser) item() Node {
	if next := p.peek(p.at); p.word == "" && (next == ',' || next == ')' || next == ']' || next == ':' && p.peek(p.at+1) != '=') {
		return p.atom() // most are one token
	}
	switch line := p.line; {
	case p.accept("*"):
		return p.node(Star, line, "", p.expression())
	case p.accept("**"):
		return p.node(DoubleStar, line, "", p.expression())
	}
	value := p.expression()
	if value.Kind == Name && p.accept(":=") {
		return p.node(Walrus, value.Line, value.Text, p.expression())
	}
	return value
}

func (p *parser) expression() (value Node) {
	p.descend()
	switch p.word {
	case "lambda":
		value = p.lambda()
	case "yield":
		value, p.yields = Node{Kind: Opaque, Line: p.line}, true
		if p.next(); p.accept("from") || p.startsValue() {
			p.expressions()
		}
	default:
		if value = p.binary(loosest); p.accept("if") {
			condition := p.binary(loosest)
			p.expect("else")
			value = p.node(Conditional, value.Line, "", condition, value, p.expression())
		}
	}
	p.depth--
	return value
}

// How tightly operators bind.
const (
	loosest    = 1
	negation   = 3
	comparison = 4
	bitwise    = 5
	sign       = 11
)

func binding(operator string) int {
	switch operator {
	case "or":
		return loosest
	case "and":
		return loosest + 1
	case "<", ">", "<=", ">=", "==", "!=", "in", "not", "is":
		return comparison
	case "|":
		return bitwise
	case "^":
		return bitwise + 1
	case "&":
		return bitwise + 2
	case "<<", ">>":
		return bitwise + 3
	case "+", "-":
		return bitwise + 4
	case "*", "/", "//", "%", "@":
		return bitwise + 5
	case "**":
		return sign + 1
	}
	return 0
}

func (p *parser) binary(least int) Node {
	left := p.unary()
	var compared *Node
	for length := 0; binding(p.word) >= least; p.link(&length) {
		operator, strength := p.word, binding(p.word)
		switch p.next(); {
		case operator == "not":
			operator = "not in"
			p.expect("in")
		case operator == "is" && p.accept("not"):
			operator = "is not"
		}
		switch right := p.binary(strength + 1); {
		case strength < negation:
			left, compared = p.node(Logical, left.Line, operator, left, right), nil
		case strength > comparison:
			left = p.node(Binary, left.Line, operator, left, right)
		case compared == nil:
			left = p.node(Compare, left.Line, operator, left, right)
			compared = &left.Kids[1]
		default: // a < b < c
			next := p.node(Compare, left.Line, operator, *compared, right)
			left, compared = p.node(Logical, left.Line, "and", left, next), &next.Kids[1]
		}
	}
	return left
}

func (p *parser) unary() Node {
	line, operator, strength := p.line, p.word, sign
	switch operator {
	case "not":
		strength = negation
	case "-", "+", "~", "await":
	default:
		return p.postfix(p.atom())
	}
	p.descend()
	p.next()
	value := p.binary(strength)
	p.depth--
	return p.node(Unary, line, operator, value)
}

func (p *parser) postfix(value Node) Node {
	for length := 0; ; p.link(&length) {
		switch p.word {
		case ".":
			line := p.line
			p.next()
			value = p.node(Attribute, line, p.name(), value)
		case "(":
			mark := len(p.pending)
			p.add(value)
			p.arguments()
			value = Node{Kind: Call, Line: value.Line, Kids: p.collect(mark)}
		case "[":
			p.next()
			value = p.node(Index, value.Line, "", value, p.subscripts())
			p.expect("]")
		default:
			return value
		}
	}
}

// arguments adds what is between a call's brackets to the pending nodes.
func (p *parser) arguments() {
	for p.next(); p.word != ")"; {
		value := p.item()
		if value.Kind == Name && p.accept("=") {
			value = p.node(Keyword, value.Line, value.Text, p.expression())
		} else if p.startsComprehension() {
			value = p.comprehension("(", value)
		}
		if p.add(value); !p.accept(",") {
			break
		}
	}
	p.expect(")")
}

func (p *parser) subscripts() Node {
	first := p.subscript()
	if p.word != "," {
		return first
	}
	mark := len(p.pending)
	for p.add(first); p.accept(",") && p.word != "]"; {
		p.add(p.subscript())
	}
	return Node{Kind: Tuple, Line: first.Line, Kids: p.collect(mark)}
}

func (p *parser) subscript() Node {
	var parts [3]Node
	line := p.line
	if p.word != ":" {
		if parts[0] = p.item(); p.word != ":" {
			return parts[0]
		}
	}
	for i := 1; i < len(parts) && p.accept(":"); i++ {
		if p.startsValue() {
			parts[i] = p.expression()
		}
	}
	return p.node(Slice, line, "", parts[:]...)
}

func (p *parser) atom() Node {
	n := Node{Line: p.line}
	switch {
	case p.kind == identifier:
		n.Kind, n.Text = Name, p.keep(p.source[p.start:p.at])
	case p.kind == quoted:
		return p.literals()
	case p.kind == number:
		n.Kind, n.Text = Number, p.keep(p.source[p.start:p.at])
	case p.word == "None" || p.word == "True" || p.word == "False":
		n.Kind, n.Text = Constant, p.word
	case p.word == "...":
		n.Kind = Opaque
	case p.word == "(":
		return p.display(Tuple, ")")
	case p.word == "[":
		return p.display(List, "]")
	case p.word == "{":
		return p.display(Dict, "}")
	default:
		p.fail("expected a value")
	}
	p.next()
	return n
}

// display reads what stands between brackets.
func (p *parser) display(kind Kind, closing string) Node {
	line, opening, mark, bare := p.line, p.word, len(p.pending), false
	for p.next(); p.word != closing; {
		value := p.item()
		if kind == Dict && p.accept(":") {
			value, opening = p.node(Pair, value.Line, "", value, p.expression()), ":"
		} else if kind == Dict && value.Kind != DoubleStar {
			kind = Set
		}
		if len(p.pending) == mark {
			if bare = kind == Tuple && p.word == closing; p.startsComprehension() {
				value, bare = p.comprehension(opening, value), true
			}
		}
		if bare {
			p.expect(closing)
			return value
		}
		if p.add(value); !p.accept(",") {
			break
		}
	}
	p.expect(closing)
	return Node{Kind: kind, Line: line, Kids: p.collect(mark)}
}

func (p *parser) startsComprehension() bool { return p.word == "for" || p.word == "async" }

func (p *parser) comprehension(bracket string, item Node) Node {
	mark := len(p.pending)
	p.add(item)
	for length := 0; ; p.link(&length) {
		line := p.line
		switch p.accept("async"); {
		case p.accept("for"):
			target := p.targets()
			p.expect("in")
			p.add(p.node(For, line, "", target, p.clause()))
		case p.accept("if"):
			p.add(p.node(If, line, "", p.clause()))
		default:
			return Node{Kind: Comprehension, Line: item.Line, Text: bracket, Kids: p.collect(mark)}
		}
	}
}

func (p *parser) clause() Node {
	p.descend()
	value := p.binary(loosest)
	p.depth--
	return value
}
