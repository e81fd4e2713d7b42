package pysyntax

import (
	"fmt"
	"strings"
	"testing"
)

func within(source string) Source {
	return func(start, end int) []byte { return []byte(source[start:end]) }
}

// outline writes a tree with the text of each node, and a function's body after its name.
func outline(t *testing.T, nodes []Node, source string) string {
	var parts []string
	for _, n := range nodes {
		text := n.Text
		if n.Func != nil {
			d, err := n.Func.Parse(within(source))
			if err != nil {
				t.Fatal(err)
			}
			text = fmt.Sprintf("%s<%s>{%s}", n.Func.Name, outline(t, d.Parameters, source), outline(t, d.Body, source))
		}
		if kids := outline(t, n.Kids, source); kids != "" {
			text += "(" + kids + ")"
		}
		if text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, " ")
}

var samples = map[string]string{
	"a + b * -c ** d":                                        "+(a *(b -(**(c d))))",
	"not a < b <= c or d not in e":                           "or(not(and(<(a b) <=(b c))) not in(d e))",
	"from ..a.b import (c as d,\n  e,)":                      "..a.b(c(d) e)",
	"x = 'a' \"b\\n\" r'\\n'; y = b'z'":                      "(ab\n\\n x) (y)",
	`x = f"a{b["c"]!r}{{{d:>{e}}"`:                           "((a (repr (b c)) {) x)",
	"\ufeffif a:\r\n\tb\r\nelif c: d\r\n":                    "(a (b) ((c (d))))",
	"with (a as b, c): d":                                    "((a b ((c (d)))))",
	"match = 1\nmatch x:\n  case [a, B.c]: d":                "(1 match) (x (a) (d))",
	"def f(a, /, *b, c: int = 1, **d) -> e: return a":        "f<a *b c(1) **d>{(a)}",
	"def f():\n  a = (\n1)\n  '''\ndef g(): '''\n  c\nb":     "f<>{(1 a) c} b",
	"def f():\n  a = '#' # '''\n  b = \\\n2\n@c\ndef g(): d": "f<>{(# a) (2 b)} g<>{d}(c)",
	"class A[T](B):\n  def f(s): pass\n  x = 1\ny":           "A<>{f<s>{} (1 x)}(generic(B)) y",
	"[a for a in b if c]":                                    "[(a (a b) (c))",
}

func TestParse(t *testing.T) {
	for source, want := range samples {
		file, err := Parse([]byte(source))
		if err != nil {
			t.Errorf("%q: %v", source, err)
		} else if got := outline(t, file.Body, source); got != want {
			t.Errorf("%q:\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestWhatSkippedBodiesUse(t *testing.T) {
	file, err := Parse([]byte("def f(a: x.A = y.b, c=g(k=1)) -> x.A:\n    global n, m\n    z.no\n\nclass C:\n    d: x.D\n    def m(\n        self, e=x.E):\n        z.no\nlast = 1\n"))
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(file.Funcs[0].Uses, file.Funcs[1].Uses, file.Rebound, file.Body[2].Line)
	if want := "[{x.A true} {y.b false} {g false}] [{x.D false} {x.E false}] [n m] 10"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadSourceNamesTheLine(t *testing.T) {
	for source, want := range map[string]string{
		"a\nprint 'b'":                      "line 2: expected the end of the line",
		"a = '''\n":                         "line 1: a string has no end",
		"if a:\n    b\n  c":                 "line 3: the indentation is wrong",
		"a\x00":                             "line 1: a character that Python has no use for",
		strings.Repeat("(", 100_000):        "line 1: it nests too deep",
		strings.Repeat("-", 100_000):        "line 1: it nests too deep",
		strings.Repeat(`f"{`, 100_000):      "line 1: it nests too deep",
		"a" + strings.Repeat(".b", 100_000): "line 1: an expression is too long",
	} {
		if _, err := Parse([]byte(source)); err == nil || err.Error() != want {
			t.Errorf("%.20q: got %v, want %s", source, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for source := range samples {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		file, err := Parse([]byte(source))
		if err != nil {
			return
		}
		lines := int32(strings.Count(source, "\n") + strings.Count(source, `\`) + 1)
		Walk(file.Body, within(source), func(n *Node) {
			if n.Line < 0 || n.Kind >= Block && n.Line > lines {
				t.Errorf("a statement on line %d of %d", n.Line, lines)
			}
		})
	})
}
