package solver

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/version"
	"envcheck/probe/env"
)

// edits gives the lines to change where the packages come from a project file.
func (s *search) edits(d draft) []finding.Edit {
	var edits []finding.Edit
	file := ""
	for _, p := range s.start.Packages {
		if source := editableLine(p.Fact); source != "" && file == "" {
			file = source[:strings.LastIndexByte(source, ':')]
		}
	}
	if file == "" {
		return nil
	}
	at := func(name string) string {
		if spec := s.start.Tables.Package(name); spec != nil && s.start.Package(spec.Name) != nil {
			return cmp.Or(editableLine(s.start.Package(spec.Name).Fact), file)
		}
		return file
	}
	// pip's files have no line that asks for a Python.
	if line := at(resolve.Python); d.python != "" && (line != file || s.inConda()) {
		edits = append(edits, finding.Edit{Source: line, Text: "python=" + d.python})
	}
	for _, o := range d.installs {
		facts := s.facts(o, "")
		for i, word := range o.words(o.row.Specs, s.pythonFor(&d, o)) {
			edits = append(edits, finding.Edit{Source: at(facts[i].Name), Text: word})
		}
		if options := (finding.Edit{Source: file, Text: strings.Join(s.optionsOf(d, o), " ")}); options.Text != "" && !slices.Contains(edits, options) {
			edits = append(edits, options)
		}
	}
	return append(edits, s.deletions(d, edits)...)
}

// deletions gives the lines of what the plan removes, and of the pins that would contradict a new framework's own.
// A line that also asks for something else stays.
func (s *search) deletions(d draft, changed []finding.Edit) []finding.Edit {
	var edits []finding.Edit
	uses := map[string]int{}
	for _, fact := range s.start.Env.Packages {
		uses[fact.Source]++
	}
	for _, edit := range changed {
		uses[edit.Source]++
	}
	for _, fact := range s.start.Env.Packages {
		if editableLine(fact) != "" && uses[fact.Source] == 1 && s.goes(d, fact) {
			edits = append(edits, finding.Edit{Source: fact.Source})
		}
	}
	return edits
}

func (s *search) goes(d draft, fact env.Package) bool {
	if spec := s.start.Tables.Package(fact.Name); spec != nil {
		return !slices.ContainsFunc(d.env.Packages, func(p env.Package) bool { return s.start.Tables.Package(p.Name) == spec })
	}
	return fact.Installer != env.Conda && fact.Version != "" && !s.keeps(fact.Name) && slices.ContainsFunc(d.installs, func(o offer) bool {
		return o.installer() == env.Pip && slices.ContainsFunc(o.spec.Pins.List(), func(pattern string) bool {
			matches, _ := path.Match(pattern, fact.Name)
			return matches
		})
	})
}

// editableLine returns "file:line" for a package that a person has written into a project file, or "".
func editableLine(fact env.Package) string {
	colon := strings.LastIndexByte(fact.Source, ':')
	if colon < 0 || !version.IsNumber(fact.Source[colon+1:]) || fact.Complete {
		return ""
	}
	// A requirements file of pins alone cannot be told from a listing, but for its name.
	name := fact.Source[:colon]
	if fact.Basis == env.Declared || strings.Contains(name, "requirements") || strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".yaml") {
		return fact.Source
	}
	return ""
}
