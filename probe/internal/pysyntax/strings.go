package pysyntax

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// maxString is the longest literal whose value is kept. Longer ones are documentation or data.
const maxString = 1024

// quoteAt returns the one or three quotes that open a string.
func (p *parser) quoteAt(at int) []byte {
	if c := p.source[at]; p.peek(at+1) == c && p.peek(at+2) == c {
		return p.source[at : at+3]
	}
	return p.source[at : at+1]
}

// isFormatted reports whether the quote at an offset has the prefix of an f-string or a t-string.
func (p *parser) isFormatted(quote int) bool {
	if quote == 0 || !isWord[p.source[quote-1]] {
		return false
	}
	start := quote
	for start > 0 && quote-start < 3 && isWord[p.source[start-1]] {
		start--
	}
	return isPrefix(p.source[start:quote]) && bytes.ContainsAny(p.source[start:quote], "fFtT")
}

// stringEnd returns the end of the string whose first quote is at an offset, and counts its lines.
func (p *parser) stringEnd(at int) int {
	end := p.closingQuote(at)
	p.line += int32(bytes.Count(p.source[at:end], []byte{'\n'}))
	return end
}

func (p *parser) closingQuote(at int) int {
	source, quote := p.source, p.quoteAt(at)
	if p.isFormatted(at) {
		return p.formatEnd(at+len(quote), quote)
	}
	for at += len(quote); ; at++ {
		i := bytes.IndexByte(source[at:], quote[0])
		if i < 0 {
			p.fail("a string has no end")
		}
		at += i
		escapes := 0
		for source[at-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 && bytes.HasPrefix(source[at:], quote) {
			return at + len(quote)
		}
	}
}

// formatEnd is for f-strings, whose fields may hold the same quotes again.
func (p *parser) formatEnd(at int, quote []byte) int {
	for ; at < len(p.source); at++ {
		switch c := p.source[at]; {
		case c == '\\' && p.peek(at+1) != '{', c == '{' && p.peek(at+1) == '{':
			at++
		case c == '{':
			_, at = p.fieldEnd(at + 1)
		case c == quote[0] && bytes.HasPrefix(p.source[at:], quote):
			return at + len(quote)
		}
	}
	p.fail("a string has no end")
	return 0
}

// fieldEnd returns where the expression in an f-string's field ends, and where its closing brace is.
func (p *parser) fieldEnd(at int) (expression, brace int) {
	p.descend()
	for depth := 0; at < len(p.source); at++ {
		switch c := p.source[at]; {
		case c == '}' && depth == 0:
			if p.depth--; expression == 0 {
				expression = at
			}
			return expression, at
		case expression > 0 && c == '{':
			_, at = p.fieldEnd(at + 1)
		case expression > 0:
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == '"' || c == '\'':
			at = p.closingQuote(at) - 1
		case depth == 0 && (c == ':' || c == '!' && p.peek(at+1) != '='):
			expression = at
		}
	}
	p.fail("a string has no end")
	return 0, 0
}

// literals joins strings that follow each other.
func (p *parser) literals() Node {
	line, mark, known, formatted := p.line, len(p.pending), true, false
	var buffer [128]byte
	text := buffer[:0]
	for ; p.kind == quoted; p.next() {
		opening := p.start + bytes.IndexAny(p.source[p.start:p.at], `"'`)
		prefix, quotes := p.source[p.start:opening], len(p.quoteAt(opening))
		from, to, raw := opening+quotes, p.at-quotes, bytes.ContainsAny(prefix, "rR")
		if known = known && len(text)+to-from <= maxString && !bytes.ContainsAny(prefix, "bBtT"); !known {
			continue
		}
		for p.isFormatted(opening) && from < to {
			i := bytes.IndexAny(p.source[from:to], "{}")
			if i < 0 {
				break
			}
			text, from = appendUnescaped(text, p.source[from:from+i], raw), from+i+1
			if brace := p.source[from-1]; brace == '}' || p.peek(from) == brace {
				text, from = append(text, brace), from+1
				continue
			}
			expression, end := p.fieldEnd(from)
			p.add(Node{Kind: String, Line: line, Text: p.keep(text)})
			p.add(p.field(from, expression, end))
			text, from, formatted = text[:0], end+1, true
		}
		text = appendUnescaped(text, p.source[min(from, to):to], raw)
	}
	if !known {
		p.pending = p.pending[:mark]
		return Node{Kind: Opaque, Line: line}
	}
	last := Node{Kind: String, Line: line, Text: p.keep(text)}
	if !formatted {
		return last
	}
	p.add(last)
	return Node{Kind: Format, Line: line, Kids: p.collect(mark)}
}

// field parses the expression of an f-string. With !r it becomes a call of repr, and with a format it is opaque.
func (p *parser) field(from, to, end int) Node {
	suffix, text := string(p.source[to:end]), bytes.TrimSpace(p.source[from:to])
	if suffix != "" && suffix != "!s" && suffix != "!r" || bytes.HasSuffix(text, []byte("=")) || bytes.HasSuffix(p.source[:from], []byte(`\N{`)) {
		return Node{Kind: Opaque, Line: p.line}
	}
	source, at, line, brackets, start := p.source, p.at, p.line, p.brackets, p.start
	p.source, p.at, p.brackets = source[:to], from, 1
	p.next()
	value := p.expressions()
	p.source, p.at, p.line, p.brackets, p.start, p.kind, p.word = source, at, line, brackets, start, quoted, ""
	if suffix == "!r" {
		return p.node(Call, line, "", Node{Kind: Name, Line: line, Text: "repr"}, value)
	}
	return value
}

func appendUnescaped(text, literal []byte, raw bool) []byte {
	for !raw {
		i := bytes.IndexByte(literal, '\\')
		if i < 0 || i == len(literal)-1 {
			break
		}
		text, literal = append(text, literal[:i]...), literal[i:]
		escape := string(literal[:min(len(literal), len(`\U0001f600`))])
		switch r, _, rest, err := strconv.UnquoteChar(escape, 0); {
		case escape[1] == '"' || escape[1] == '\'':
			text, literal = append(text, escape[1]), literal[2:]
		case escape[1] == '\n':
			literal = literal[2:]
		case escape[1] == '\r':
			literal = bytes.TrimPrefix(literal[2:], []byte("\n"))
		case err == nil:
			text, literal = utf8.AppendRune(text, r), literal[len(escape)-len(rest):]
		default:
			text, literal = append(text, '\\'), literal[1:]
		}
	}
	return append(text, literal...)
}
