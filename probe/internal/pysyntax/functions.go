package pysyntax

import (
	"bytes"
	"strings"
)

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
	p.file.Funcs = append(p.file.Funcs, f)
	return Node{Kind: Def, Line: line, Kids: decorators, Func: f}
}

// typeParameters skips the [T] of a generic def, class or type, and reports whether there was one.
func (p *parser) typeParameters() bool {
	if p.word != "[" {
		return false
	}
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
			if isKeyword := p.word == "=" && (p.brackets > 1 || part == result); !opaque && !isKeyword && !p.used[string(name)] {
				f.Uses = append(f.Uses, Use{p.keep(name), part != value})
				p.used[f.Uses[len(f.Uses)-1].Name] = true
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

// stops holds the bytes that matter to where a body ends.
var stops = func() (table [256]bool) {
	for _, c := range []byte("\n\"'#()[]{}\\") {
		table[c] = true
	}
	return table
}()

func plainLength(text []byte) int {
	for i, c := range text {
		if stops[c] {
			return i
		}
	}
	return len(text)
}

// skipBody goes from a def's colon to the first token after its body.
func (p *parser) skipBody(f *Func) {
	source, at, depth := p.source, p.at, 0
	for {
		at += plainLength(source[min(at, len(source)):])
		if at >= len(source) {
			f.End, p.at = p.base+len(source), len(source)
			p.startLine()
			return
		}
		switch source[at] {
		case '(', '[', '{':
			at, depth = at+1, depth+1
		case ')', ']', '}':
			at, depth = at+1, depth-1
		case '#':
			at = p.lineEnd(at)
		case '\\':
			at = p.lineEnd(at) + 1
			p.line++
		case '\n':
			f.End = p.base + at
			var indent int
			if indent, at = p.nextLine(at); depth > 0 {
				continue
			}
			if indent <= f.indent {
				p.indent, p.at = indent, at
				p.next()
				return
			}
			if source[at] == 'g' && bytes.HasPrefix(source[at:], []byte("global ")) {
				p.noteGlobals(string(source[at+len("global ") : p.lineEnd(at)]))
			}
		default:
			at = p.stringEnd(at)
		}
	}
}

func (p *parser) noteGlobals(line string) {
	line, _, _ = strings.Cut(line, "#")
	p.file.Rebound = append(p.file.Rebound, strings.FieldsFunc(line, func(r rune) bool { return r < 0x80 && !isWord[r] })...)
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
