package pysyntax

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// MaxDepth is how deep brackets and blocks may nest. Python's own limits are 200 and 100.
const MaxDepth = 300

// maxChain bounds a run such as a+b+c or a.b.c, which makes as deep a tree.
const maxChain = 2000

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	endOfLine
	identifier
	symbol // an operator, a bracket or a keyword
	number
	quoted
)

type parser struct {
	source []byte
	// base is the offset of source in the file.
	base, at int
	line     int32
	// indent is that of the logical line which the token is on, and -1 at the end.
	indent          int
	brackets, depth int

	// The current token ends at at. word is set for a symbol only.
	kind  tokenKind
	start int
	word  string

	file    *File
	yields  bool
	used    map[string]bool
	texts   *strings.Builder
	pending []Node
	spare   []Node
}

// parsers keeps their working memory.
var parsers = sync.Pool{New: func() any { return &parser{used: map[string]bool{}} }}

func newParser(source []byte, line int32) *parser {
	p := parsers.Get().(*parser)
	clear(p.used)
	*p = parser{source: source, line: line, file: &File{}, used: p.used, texts: p.texts, pending: p.pending[:0], spare: p.spare}
	return p
}

func (p *parser) fail(cause string) { panic(&Error{p.line, cause}) }

// finish turns a failure into an error.
func (p *parser) finish(err *error) {
	defer parsers.Put(p)
	switch failure := recover().(type) {
	case nil:
	case *Error:
		*err = failure
	default:
		panic(failure)
	}
}

// keep copies text out of the source, many pieces to one allocation.
func (p *parser) keep(text []byte) string {
	if p.texts == nil || p.texts.Cap()-p.texts.Len() < len(text) {
		p.texts = &strings.Builder{}
		p.texts.Grow(max(16<<10, len(text)))
	}
	from := p.texts.Len()
	p.texts.Write(text)
	return p.texts.String()[from:]
}

var isWord = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= 0x80 || c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(byte(c))
	}
	return table
}()

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (p *parser) peek(at int) byte {
	if at < len(p.source) {
		return p.source[at]
	}
	return 0
}

func (p *parser) lineEnd(at int) int {
	if i := bytes.IndexByte(p.source[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(p.source)
}

// startLine reads the first token of the next line that has one.
func (p *parser) startLine() {
	p.indent, p.at = p.nextLine(p.at)
	p.next()
}

const eightSpaces = 0x2020202020202020

// nextLine passes blank lines and comments, and returns the indentation and the start of what follows.
func (p *parser) nextLine(at int) (indent, start int) {
	source := p.source
	for ; at < len(source); at++ {
		if len(source)-at > 16 { // most lines start with under 16 spaces, which are counted without a branch
			low, high := binary.LittleEndian.Uint64(source[at:])^eightSpaces, binary.LittleEndian.Uint64(source[at+8:])^eightSpaces
			spaces := bits.TrailingZeros64(low) / 8
			spaces += spaces / 8 * (bits.TrailingZeros64(high) / 8)
			indent, at = indent+spaces, at+spaces
		}
		switch source[at] {
		case ' ':
			indent++
		case '\t':
			indent += 8 - indent%8
		case '\n':
			indent = 0
			p.line++
		case '\r', '\f':
			indent = 0
		case '#':
			at = p.lineEnd(at) - 1
		default:
			return indent, at
		}
	}
	return -1, at
}

func (p *parser) next() {
	source, at := p.source, p.at
	p.word = ""
	for ; at < len(source); at++ {
		switch c := source[at]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\f':
		case c == '#':
			at = p.lineEnd(at) - 1
		case c == '\\':
			at = p.lineEnd(at)
			p.line++
		case c == '\n' && p.brackets > 0:
			p.line++
		case c == '\n':
			p.kind, p.start, p.at = endOfLine, at, at
			return
		default:
			p.start = at
			p.token(c)
			return
		}
	}
	p.kind, p.start, p.at = endOfFile, len(source), len(source)
}

func (p *parser) token(first byte) {
	at := p.start
	switch {
	case isDigit(first) || first == '.' && isDigit(p.peek(at+1)):
		hex := p.peek(at+1)|0x20 == 'x'
		for at++; isWord[p.peek(at)] || p.peek(at) == '.'; at++ {
			if sign := p.peek(at + 1); !hex && p.peek(at)|0x20 == 'e' && (sign == '-' || sign == '+') {
				at++
			}
		}
		p.kind, p.at = number, at
	case isWord[first] || first == '"' || first == '\'':
		source := p.source
		for at < len(source) && isWord[source[at]] {
			at++
		}
		if c := p.peek(at); (c == '"' || c == '\'') && isPrefix(source[p.start:at]) {
			p.kind, p.at = quoted, p.stringEnd(at)
			return
		}
		p.kind, p.at = identifier, at
		if p.word = keyword(source[p.start:at]); p.word != "" {
			p.kind = symbol
		}
	default:
		p.operator(first)
	}
}

func isPrefix(word []byte) bool {
	return len(word) <= 2 && len(bytes.Trim(word, "bfrtuBFRTU")) == 0
}

// byFirstByte files words under their first byte, in their order.
func byFirstByte(words string) (table [128][]string) {
	for word := range strings.FieldsSeq(words) {
		table[word[0]] = append(table[word[0]], word)
	}
	return table
}

var (
	keywords = byFirstByte("False None True and as assert async await break class continue def del elif else except finally " +
		"for from global if import in is lambda nonlocal not or pass raise return try while with yield")
	operators = byFirstByte("**= //= >>= <<= ... ** // >> << <= >= == != -> := += -= *= /= %= &= |= ^= @= " +
		"( ) [ ] { } , : . ; @ = + - * / % & | ^ ~ < > !")
)

func keyword(word []byte) string {
	if word[0] < 0x80 && len(word) <= len("continue") {
		for _, known := range keywords[word[0]] {
			if string(word) == known {
				return known
			}
		}
	}
	return ""
}

func (p *parser) operator(first byte) {
	rest := p.source[p.start:]
	for _, known := range operators[first] {
		if len(known) == 1 || len(rest) >= len(known) && string(rest[:len(known)]) == known {
			p.kind, p.word, p.at = symbol, known, p.start+len(known)
			switch first {
			case '(', '[', '{':
				p.brackets++
			case ')', ']', '}':
				p.brackets--
			}
			return
		}
	}
	p.fail("a character that Python has no use for")
}

func (p *parser) accept(word string) bool {
	if p.word != word {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.fail("expected " + word)
	}
}

func (p *parser) name() string {
	if p.kind != identifier {
		p.fail("expected a name")
	}
	name := p.keep(p.source[p.start:p.at])
	p.next()
	return name
}

func (p *parser) feature(name string) {
	if !slices.ContainsFunc(p.file.Features, func(f Feature) bool { return f.Name == name }) {
		p.file.Features = append(p.file.Features, Feature{name, p.line})
	}
}

func (p *parser) descend() {
	if p.depth++; p.depth > MaxDepth {
		p.fail("it nests too deep")
	}
}

// link counts one more step of a chain.
func (p *parser) link(length *int) {
	if *length++; *length > maxChain {
		p.fail("an expression is too long")
	}
}

// collect moves the nodes that were added since a mark into a list of their own.
func (p *parser) collect(mark int) []Node {
	kids := p.place(p.pending[mark:])
	p.pending = p.pending[:mark]
	return kids
}

// place copies nodes, many lists to one allocation.
func (p *parser) place(nodes []Node) []Node {
	const chunk = 2048
	count := len(nodes)
	if count > len(p.spare) {
		if count > chunk/8 {
			return append([]Node(nil), nodes...)
		}
		p.spare = make([]Node, chunk)
	}
	kids := p.spare[:count:count]
	copy(kids, nodes)
	p.spare = p.spare[count:]
	return kids
}

func (p *parser) add(n Node) { p.pending = append(p.pending, n) }

func (p *parser) node(kind Kind, line int32, text string, kids ...Node) Node {
	return Node{Kind: kind, Line: line, Text: text, Kids: p.place(kids)}
}
