package pysyntax

// def reads a function's name, notes what its head uses, and skips its body.
func (p *parser) def(decorators []Node, async bool) Node {
	f := &Func{Line: p.line, indent: p.indent, async: async}
	line := p.line
	p.next()
	f.Name = p.name()
	generic := p.typeParameters()
	f.Start, f.Line = p.base+p.start, p.line
	p.head(f, generic)
	p.skipBody(f)
	return Node{Kind: Def, Line: line, Kids: decorators, Func: f}
}

// typeParameters skips the [T] of a generic def, class or type, and reports whether there was one.
func (p *parser) typeParameters() bool {
	if p.word != "[" {
		return false
	}
	p.feature("[T]")
	for p.brackets > 0 && p.kind != endOfFile {
		p.next()
	}
	p.next()
	return true
}

// head reads up to the colon. It builds no tree, since few functions are called.
func (p *parser) head(f *Func, generic bool) {
	const names, annotation, value, result = 0, 1, 2, 3
	part, opaque, afterDot := names, generic, false
	for p.word != ":" || p.brackets > 0 {
		switch {
		case p.kind == endOfFile || p.kind == endOfLine:
			p.fail("expected :")
		case p.kind == identifier && part != names && !afterDot:
			for p.peek(p.at) == '.' && isWord[p.peek(p.at+1)] {
				for p.at++; isWord[p.peek(p.at)]; {
					p.at++
				}
			}
			name := p.source[p.start:p.at]
			p.next()
			if isKeyword := p.word == "=" && (p.brackets > 1 || part == result); !opaque && !isKeyword {
				p.use(f, name, part != value)
			}
			continue
		case p.word == "lambda" || p.word == "for" || p.word == "if" || p.word == "and" || p.word == "or":
			opaque, f.Uses = true, nil // these decide what is looked up
		case p.word == "->" || part == result:
			part = result
		case p.word == ":" && p.brackets == 1:
			part = annotation
		case p.word == "=" && p.brackets == 1:
			part = value
		case p.word == "," && p.brackets == 1:
			part = names
		}
		afterDot = p.word == "."
		p.next()
	}
}

func (p *parser) use(f *Func, name []byte, annotation bool) {
	if !p.used[string(name)] {
		f.Uses = append(f.Uses, Use{p.keep(name), annotation})
		p.used[f.Uses[len(f.Uses)-1].Name] = true
	}
}

// parameters reads up to a def's closing bracket or a lambda's colon.
func (p *parser) parameters(end string) []Node {
	mark := len(p.pending)
	for p.word != end {
		line, name, value := p.line, "", Node{}
		if p.word == "*" || p.word == "**" || p.word == "/" {
			name = p.word
			p.next()
		}
		if p.kind == identifier {
			name += p.name()
		}
		if end == ")" && p.accept(":") {
			p.item()
		}
		if p.accept("=") {
			value = p.expression()
		}
		if name != "/" {
			p.add(p.node(Parameter, line, name, value))
		}
		if !p.accept(",") {
			break
		}
	}
	return p.collect(mark)
}

func (p *parser) lambda() Node {
	line, yields := p.line, p.yields
	p.next()
	d := &Definition{Parameters: p.parameters(":")}
	p.expect(":")
	p.yields = false
	d.Body = []Node{p.node(Return, line, "", p.expression())}
	d.Suspends, p.yields = p.yields, yields
	return Node{Kind: Lambda, Line: line, Func: &Func{Name: "<lambda>", Line: line, definition: d}}
}
