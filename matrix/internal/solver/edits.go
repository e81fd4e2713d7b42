package solver

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/probe/env"
)

// edits gives the lines to change where the packages come from a project file.
func (s *search) edits(d draft) []finding.Edit {
	var edits []finding.Edit
	file := ""
	for _, p := range s.start.Packages {
		if name, line := editableLine(p.Fact); line > 0 && file == "" {
			file = name
		}
	}
	if file == "" || s.changedInImage(d) != nil {
		return nil
	}
	write := func(name, text string) finding.Edit {
		if spec := s.start.Tables.Package(name); spec != nil && s.start.Package(spec.Name) != nil {
			if own, line := editableLine(s.start.Package(spec.Name).Fact); line > 0 {
				return finding.Edit{Action: finding.Replace, File: own, Line: line, Text: text}
			}
		}
		return finding.Edit{Action: finding.Add, File: file, Text: text}
	}
	// pip's files have no line that asks for a Python.
	if edit := write(resolve.Python, "python="+d.python); d.python != "" && (edit.Line > 0 || s.inConda()) {
		edits = append(edits, edit)
	}
	for _, o := range d.installs {
		facts := s.facts(o, "")
		for i, word := range o.words(o.row.Specs, s.pythonFor(&d, o)) {
			edits = append(edits, write(facts[i].Name, word))
		}
		if edit := optionsEdit(file, s.optionsOf(d, o)); edit.Text != "" && !slices.Contains(edits, edit) {
			edits = append(edits, edit)
		}
	}
	return append(edits, s.deletions(d, edits)...)
}

// optionsEdit adds an installer's options. conda's project files take a list of channels in their place.
func optionsEdit(file string, options []string) finding.Edit {
	const channelOption = "-c"
	if slices.Contains(options, channelOption) && isYAML(file) {
		channels := slices.DeleteFunc(slices.Clone(options), func(word string) bool { return word == channelOption })
		return finding.Edit{Action: finding.PrependChannels, File: file, Text: strings.Join(channels, " ")}
	}
	return finding.Edit{Action: finding.Add, File: file, Text: strings.Join(options, " ")}
}

// changedInImage returns a framework that the plan replaces and that no line asks for, or nil.
func (s *search) changedInImage(d draft) *resolve.Package {
	for _, p := range s.start.Frameworks() {
		if p.Fact.FromImage && d.changes(p.Spec) {
			return p
		}
	}
	return nil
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
		uses[edit.File+":"+strconv.Itoa(edit.Line)]++
	}
	for _, fact := range s.start.Env.Packages {
		if file, line := editableLine(fact); line > 0 && uses[fact.Source] == 1 && s.isDropped(d, fact) {
			edits = append(edits, finding.Edit{Action: finding.Delete, File: file, Line: line})
		}
	}
	return edits
}

func (s *search) isDropped(d draft, fact env.Package) bool {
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

// editableLine returns where a person has written a package into a project file. The line is 0 for any other package.
func editableLine(fact env.Package) (file string, line int) {
	colon := strings.LastIndexByte(fact.Source, ':')
	line, err := strconv.Atoi(fact.Source[colon+1:])
	if colon < 0 || err != nil || fact.Complete || fact.FromImage {
		return "", 0
	}
	// A requirements file of pins alone cannot be told from a listing, but for its name.
	if file = fact.Source[:colon]; fact.Basis == env.Declared || strings.Contains(file, "requirements") || isYAML(file) {
		return file, line
	}
	return "", 0
}

func isYAML(file string) bool { return path.Ext(file) == ".yml" || path.Ext(file) == ".yaml" }
