package pysyntax

import (
	"bytes"
	"strings"
)

// useAround notes the dotted name that a dot is the first of, and returns its end.
func (p *parser) useAround(f *Func, dot int) int {
	start, end := dot, dot
	for start > 0 && isWord[p.source[start-1]] {
		start--
	}
	for p.peek(end) == '.' || isWord[p.peek(end)] {
		end++
	}
	if name := p.source[start:end]; start < dot && !isDigit(name[0]) {
		p.use(f, name, false)
	}
	return end
}

func byteSet(members string) (table [256]bool) {
	for _, c := range []byte(members) {
		table[c] = true
	}
	return table
}

// These hold the bytes that matter to where a body ends, with brackets or without, and to what a class uses.
var quickStops, exactStops, classStops = byteSet("\n\"'#\\"), byteSet("\n\"'#\\()[]{}"), byteSet("\n\"'#\\()[]{}.")

func plainLength(text []byte, stops *[256]bool) int {
	for i, c := range text {
		if stops[c] {
			return i
		}
	}
	return len(text)
}

// skipBody goes from the colon of a def or a class to the first token after its body.
func (p *parser) skipBody(f *Func) {
	p.file.Funcs = append(p.file.Funcs, f)
	line := p.line
	indent, at := p.bodyEnd(f, p.at, &quickStops)
	// Within brackets a line may stand further left, but none that starts so.
	if rest := p.source[at:]; len(rest) > 0 && !startsDefinition(rest) {
		p.line = line
		indent, at = p.bodyEnd(f, p.at, &exactStops)
	}
	p.indent, p.at = indent, at
	p.next()
}

func startsDefinition(line []byte) bool {
	return bytes.HasPrefix(line, []byte("def ")) || bytes.HasPrefix(line, []byte("class ")) || len(line) > 1 && line[0] == '@' && isWord[line[1]]
}

// bodyEnd returns the indentation and the start of the first line that is not a part of a body.
func (p *parser) bodyEnd(f *Func, at int, inBlocks *[256]bool) (indent, start int) {
	source, depth, inner, stops := p.source, 0, 0, inBlocks
	if f.class {
		stops = &classStops
	}
	for {
		if at += plainLength(source[min(at, len(source)):], stops); at >= len(source) {
			f.End = p.base + len(source)
			return -1, len(source)
		}
		switch source[at] {
		case '(', '[', '{':
			at, depth = at+1, depth+1
		case ')', ']', '}':
			at, depth = at+1, max(depth-1, 0)
		case '#':
			at = p.lineEnd(at)
		case '.':
			at = p.useAround(f, at)
		case '\\':
			at = p.lineEnd(at) + 1
			p.line++
		case '\n':
			f.End = p.base + at
			p.line++
			if indent, at = p.nextLine(at + 1); depth > 0 {
				continue
			}
			if indent <= f.indent {
				return indent, at
			}
			if stops = inBlocks; f.class && (inner == 0 || indent == inner) {
				inner, stops = indent, &classStops
				f.Imports = f.Imports || bytes.HasPrefix(source[at:], []byte("import ")) || bytes.HasPrefix(source[at:], []byte("from "))
				p.noteProtocol(f, source[at:])
			}
			if source[at] == 'g' && bytes.HasPrefix(source[at:], []byte("global ")) {
				p.noteGlobals(string(source[at+len("global ") : p.lineEnd(at)]))
			}
		default:
			at = p.stringEnd(at)
		}
	}
}

func (p *parser) noteProtocol(f *Func, line []byte) {
	if bytes.HasPrefix(line, []byte("def __")) || bytes.HasPrefix(line, []byte("def find_")) {
		end := len("def ")
		for end < len(line) && isWord[line[end]] {
			end++
		}
		if name := line[len("def "):end]; string(name) != "__init__" {
			f.Protocols = append(f.Protocols, p.keep(name))
		}
	}
}

func (p *parser) noteGlobals(line string) {
	line, _, _ = strings.Cut(line, "#")
	p.file.Rebound = append(p.file.Rebound, strings.FieldsFunc(line, func(r rune) bool { return r < 0x80 && !isWord[r] })...)
}
