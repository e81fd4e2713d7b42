// Package pysyntax parses Python source, of any Python 3.
//
// Most of a package's text is in functions and classes that no import looks into, so their bodies are skipped, and parsed on demand.
// It accepts more than Python does: it is no judge of syntax.
package pysyntax

import (
	"bytes"
	"fmt"
)

// Kind is what a Node stands for. The comments give its Text and then its Kids.
type Kind uint8

// The expressions.
const (
	Absent        Kind = iota // a part that was left out
	Opaque                    // a value of no interest: bytes, a long string, an ellipsis, what yield gives
	Name                      // the name
	Constant                  // None, True or False
	String                    // its value
	Number                    // as written
	Format                    // an f-string; its parts
	Attribute                 // the name; the object
	Index                     // the object, the index
	Slice                     // from, to, step
	Call                      // the function, the arguments
	Keyword                   // the name; the value
	Star                      // the value
	DoubleStar                // the value
	Tuple                     // the items
	List                      // the items
	Set                       // the items
	Dict                      // Pair and DoubleStar items
	Pair                      // the key, the value
	Unary                     // the operator, "not" and "await" too; the value
	Binary                    // the operator; two values
	Logical                   // "and" or "or"; two values
	Compare                   // the operator, as in "not in"; two values
	Conditional               // the condition, two values
	Lambda                    // see Func
	Comprehension             // its bracket, or ":" for a dict; the item, then For(target, source) and If(condition)
	Walrus                    // the name; the value
)

// The statements. An expression may stand as one too.
const (
	Block     Kind = iota + Walrus + 1 // the statements
	Assign                             // the value, the targets
	Augment                            // the operator; the target, the value
	Annotate                           // the target, the annotation, the value
	Import                             // Alias items
	From                               // the module with its leading dots; Alias items
	Alias                              // the name; the Name that it is given, if any
	If                                 // the condition, two Blocks
	While                              // the condition, two Blocks
	For                                // the target, the source, two Blocks
	Try                                // Blocks for try, else and finally, then Handlers
	Handler                            // the name; the types, a Block
	With                               // the manager, the target, a Block
	Match                              // the subject, a Tuple of the names that may be captured, a Block for each case
	Def                                // the decorators; see Func
	Class                              // the name; a Tuple of decorators, a Tuple of bases and keywords (with a Text if generic); see Func
	Return                             // the value
	Raise                              // the exception, its cause
	Assert                             // the condition, the message
	Delete                             // the target
	Declare                            // "global" or "nonlocal"; Alias items
	Break                              //
	Continue                           //
	Parameter                          // the name, after any stars, or a bare "*"; the default
)

// Node is an expression or a statement.
type Node struct {
	Kind Kind
	Line int32
	Text string
	Kids []Node
	Func *Func
}

// File is a module, less the bodies of its functions.
type File struct {
	Body []Node
	// Rebound holds the names that some function declares global.
	Rebound []string
	// Imports holds each Import and From outside functions, in order.
	Imports []Node
	// Funcs holds each Def and Class outside functions.
	Funcs []*Func
	// Features holds the first use of each piece of syntax that older Pythons refuse, outside functions and classes.
	Features []Feature
	// Names is about how many names it binds.
	Names int
}

// Func is a def, a lambda or the body of a class.
type Func struct {
	Name string
	// Uses holds the dotted names in the annotations and defaults, but for those that an earlier def of the file had.
	// For a class it holds those that have a dot and stand outside its blocks, whether or not Python looks them up.
	Uses []Use
	// Imports is set for a class whose body has an import statement.
	Imports bool
	// Protocols holds the names of a class's methods that Python calls by itself, but for __init__.
	Protocols []string
	// Start and End are offsets in the source.
	Start, End int
	Line       int32

	indent       int
	async, class bool
	definition   *Definition
	err          error
}

// Feature is a piece of syntax: "match", "except*", "type" or "[T]".
type Feature struct {
	Name string
	Line int32
}

// Use is a dotted name in the head of a def.
type Use struct {
	Name       string
	Annotation bool
}

// Definition is a parsed Func.
type Definition struct {
	Parameters, Body []Node
	// Suspends is set for a generator or a coroutine, whose body a call does not run.
	Suspends bool
}

// Error is source that could not be parsed.
type Error struct {
	Line  int32
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Parse reads a module. The result keeps no reference to source.
func Parse(source []byte) (file *File, err error) {
	p := newParser(source, 1)
	defer p.finish(&err)
	p.at = len(source) - len(bytes.TrimPrefix(source, []byte("\ufeff")))
	p.startLine()
	body := p.statements(p.indent)
	if p.kind != endOfFile {
		p.fail("the indentation is wrong")
	}
	p.file.Body = body
	for i := range body {
		if p.file.Names++; body[i].Kind == From {
			p.file.Names += len(body[i].Kids) - 1
		}
	}
	return p.file, nil
}

// Source returns a part of the text that a File was parsed from, or nil. It may reuse the memory on its next call.
type Source func(start, end int) []byte

// Parse returns the parameters and the body, and keeps them.
func (f *Func) Parse(source Source) (*Definition, error) {
	if f.definition == nil && f.err == nil {
		f.definition, f.err = f.parse(source(f.Start, f.End))
	}
	return f.definition, f.err
}

func (f *Func) parse(source []byte) (d *Definition, err error) {
	p := newParser(source, f.Line)
	defer p.finish(&err)
	p.indent, p.base = f.indent, f.Start
	p.next()
	var parameters []Node
	if !f.class {
		p.expect("(")
		parameters = p.parameters(")")
		p.expect(")")
	}
	if p.accept("->") {
		p.expression()
	}
	body := p.block()
	return &Definition{parameters, body.Kids, f.async || p.yields}, nil
}

// Walk visits nodes and all that is below them, the bodies of functions too.
func Walk(nodes []Node, source Source, visit func(*Node)) {
	for i := range nodes {
		n := &nodes[i]
		visit(n)
		Walk(n.Kids, source, visit)
		if n.Func != nil {
			if d, err := n.Func.Parse(source); err == nil {
				Walk(d.Body, source, visit)
			}
		}
	}
}
