// Package bugreport reads a bug report: tool output, commands and listings inside prose, and versions that people typed.
package bugreport

import (
	"cmp"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/input/script"
	"envcheck/probe/internal/input/tooloutput"
	"envcheck/probe/internal/text"
)

// Format is the name of a text that is more than one tool's output.
const Format = "pasted report"

// Lister finds the package listings in a text.
type Lister func(text string) []document.Fragment

// Read returns the format and the facts of a cleaned text. It reports false for one that states no fact.
func Read(name, text string, listings Lister) (string, env.Environment, bool) {
	lines := strings.Split(text, "\n")
	var fragments []document.Fragment
	claimLines := func(found []document.Fragment, rest func(*document.Fragment, string) string) {
		for _, f := range found {
			for i := f.First - 1; i < min(f.Last, len(lines)); i++ {
				lines[i] = rest(&f, lines[i])
			}
			fragments = append(fragments, f)
		}
		if len(found) > 0 {
			text = strings.Join(lines, "\n")
		}
	}
	claimLines(tooloutput.Find(name, text), typedAfter)
	claimLines(script.Find(name, text), proseAround)
	claimLines(listings(text), func(*document.Fragment, string) string { return "" })
	s := scan(name, text)
	fragments = append(fragments, s.fragments...)
	if len(fragments) == 0 && !s.statesFacts() {
		return "", env.Environment{}, false
	}
	slices.SortStableFunc(fragments, func(a, b document.Fragment) int { return cmp.Compare(a.First, b.First) })
	format := Format
	if len(s.sightings) == 0 && !slices.ContainsFunc(fragments, func(f document.Fragment) bool { return f.Format != fragments[0].Format }) {
		format = fragments[0].Format
	}
	return format, s.assemble(fragments), true
}

// HoldsFacts reports whether some lines, which a listing could not read, say anything about the environment.
func HoldsFacts(text string) bool {
	s := scan("", text)
	return len(s.fragments)+len(tooloutput.Find("", text))+len(script.Find("", text)) > 0 ||
		slices.ContainsFunc(s.sightings, func(x sighting) bool { return x.basis != env.Mentioned })
}

// statesFacts is false for prose that merely has an operating system, a Python or some advice in it.
func (s *scanner) statesFacts() bool {
	return slices.ContainsFunc(s.sightings, func(x sighting) bool {
		switch x.fact {
		case factOS, factWSL, factArch, factInstaller, factGCC, factWorks:
			return false
		case factPython:
			return x.field && x.basis != env.Mentioned
		case factGPU:
			return x.basis != env.Mentioned && (!x.needsContext || len(s.sightings) > 1)
		}
		return !x.needsContext && x.basis != env.Mentioned && (x.pkg != "" || !x.fact.isDetail())
	})
}

// typedAfter returns what a person has added to a tool's one line, as in "release 12.6, V12.6.85; cuDNN 9.1".
func typedAfter(f *document.Fragment, text string) string {
	if i := strings.IndexAny(text, ";/"); i >= 0 && f.First == f.Last && f.Facts.Toolkit != nil {
		return text[i:]
	}
	return ""
}

var commandStart = text.LazyRegexp(`\b(?:python[\d.]* -m |uv )?(?:pip[\d.]*|conda|(?:micro)?mamba|apt(?:-get)?|docker|podman|poetry|pixi|uv) (?:install|create|add|run|pull)\b`)

// proseAround returns the sentence in which a command stands. Where that gives the command as advice, it weakens its facts.
func proseAround(f *document.Fragment, text string) string {
	span := commandStart().FindStringIndex(text)
	if span == nil {
		return ""
	}
	before := text[:span[0]]
	_, after, _ := strings.Cut(text[span[1]:], "`")
	if strings.ContainsAny(before, "&;=") || !strings.ContainsFunc(before+after, func(r rune) bool { return r >= 'a' }) {
		return ""
	}
	if mentionMask(lowerASCII(before) + "x" + lowerASCII(after))[len(before)] {
		weaken(&f.Facts)
	}
	return before + " ; " + after
}

func weaken(e *env.Environment) {
	for i := range e.Packages {
		e.Packages[i].Basis = env.Mentioned
	}
	for _, c := range []*env.Component{e.Python, e.CuDNN, e.GCC} {
		if c != nil {
			c.Basis = env.Mentioned
		}
	}
	if e.Toolkit != nil {
		e.Toolkit.Basis = env.Mentioned
	}
}
