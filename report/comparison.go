package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"envcheck/matrix/finding"
)

// Without Verbose, a comparison shows this many groups and this many ranges of a group's members.
const (
	shownGroups = 20
	shownRanges = 40
)

// WriteComparison prints two environments side by side, or a cluster's in groups.
func WriteComparison(w io.Writer, c finding.Comparison, o Options) error {
	if o.Format == JSON {
		c.Groups = list(c.Groups)
		for i, g := range c.Groups {
			c.Groups[i].Findings = withLists(finding.Report{Findings: g.Findings}).Findings
		}
		return writeJSON(w, c)
	}
	if o.Format != Text && o.Format != Markdown {
		return fmt.Errorf("unknown format %q", o.Format)
	}
	p := comparisonPage{lookupPage{&page{color: o.Color}, o.Format == Markdown}, c, o.Verbose}
	if p.markdown {
		p.add("## envcheck compare")
	}
	if len(c.Groups) == 2 && len(c.Groups[0].Members) == 1 {
		p.sideBySide(c.Groups[0], c.Groups[1])
	} else {
		p.groups()
	}
	var unread []string
	for _, u := range c.Unread {
		cause, _, _ := strings.Cut(u.Cause, "; accepted: ")
		if !strings.HasPrefix(cause, u.Member) {
			cause = u.Member + ": " + cause
		}
		unread = append(unread, cause)
	}
	p.items("Could not be read", unread)
	if slices.ContainsFunc(c.Groups, func(g finding.Group) bool { return g.Verdict == finding.Fail }) {
		p.prose("For the fix, run envcheck on a failing member's file, or on its machine.")
	}
	p.prose(comparisonTally(c))
	return p.writeTo(w)
}

type comparisonPage struct {
	lookupPage
	finding.Comparison
	verbose bool
}

func (p comparisonPage) sideBySide(a, b finding.Group) {
	var rows [][]string
	for _, d := range p.Differences {
		rows = append(rows, []string{factLabel(d.Fact), factText(a, d.Fact), factText(b, d.Fact)})
	}
	p.columns([]string{"Fact", a.Members[0], b.Members[0]}, append(rows, []string{"verdict", string(a.Verdict), string(b.Verdict)}))
	for _, g := range []finding.Group{a, b} {
		if len(g.Findings) > 0 {
			p.heading(g.Members[0])
			p.findings(g)
		}
	}
}

// groups shows all that differs for the largest group, and for each other where it departs from that one.
func (p comparisonPage) groups() {
	// Where some must be left out, those that fail go last of all.
	failing := 0
	for _, g := range p.Groups {
		if g.Verdict == finding.Fail {
			failing++
		}
	}
	shown := 0
	for i, g := range p.Groups {
		reserved := failing
		if g.Verdict == finding.Fail {
			failing, reserved = failing-1, 0
		}
		if !p.verbose && i > 0 && shown+reserved >= shownGroups {
			continue
		}
		shown++
		p.heading(fmt.Sprintf("%s: %s", strings.ToUpper(string(g.Verdict)), plural(len(g.Members), "member")))
		p.members(g.Members)
		var rows [][]string
		for _, d := range p.Differences {
			if text := factText(g, d.Fact); i == 0 || text != factText(p.Groups[0], d.Fact) {
				rows = append(rows, []string{factLabel(d.Fact), text})
			}
		}
		if p.markdown {
			markdownTable(p.page, []string{"Fact", "Value"}, rows)
		} else {
			p.table(rows)
		}
		p.findings(g)
	}
	if shown < len(p.Groups) {
		p.prose("Add -v for " + plural(len(p.Groups)-shown, "more group") + ".")
	}
}

func (p comparisonPage) members(names []string) {
	ranges := strings.SplitAfter(strings.Join(hostRanges(names), ","), ",")
	if !p.verbose && len(ranges) > shownRanges {
		ranges = append(ranges[:shownRanges], "... (-v names all)")
	}
	if p.markdown {
		p.prose(strings.Join(ranges, ""))
		return
	}
	// A line ends after a comma, never inside a range.
	lines := []string{""}
	for _, text := range ranges {
		if last := &lines[len(lines)-1]; len(*last)+len(text) < pageWidth {
			*last += text
		} else {
			lines = append(lines, text)
		}
	}
	for _, line := range lines {
		for _, part := range wrap(line, pageWidth-1) {
			p.add(" " + part)
		}
	}
}

// findings shows the first, which is the root cause.
func (p comparisonPage) findings(g finding.Group) {
	for i, f := range g.Findings {
		if more := len(g.Findings) - 1; more > 0 && !p.verbose {
			f.Message += fmt.Sprintf(" (and %d more)", more)
		}
		switch {
		case i > 0 && !p.verbose:
			return
		case p.markdown:
			p.prose(findingLabel(f) + " " + f.Message)
		default:
			p.paragraph(1, findingStyle(f), findingLabel(f), f.Message)
		}
	}
}

func factText(g finding.Group, fact string) string {
	switch text, known := g.Facts[fact]; {
	case !known:
		return "(not stated)"
	case text == "":
		return "(absent)"
	default:
		return text
	}
}

func comparisonTally(c finding.Comparison) string {
	total, counts := 0, map[finding.Verdict]int{}
	for _, g := range c.Groups {
		total += len(g.Members)
		counts[g.Verdict] += len(g.Members)
	}
	var parts []string
	for _, verdict := range []finding.Verdict{finding.Fail, finding.Unknown, finding.Warn, finding.Pass} {
		parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], verdict))
	}
	parts = append(parts, fmt.Sprintf("%d not read", len(c.Unread)))
	parts = slices.DeleteFunc(parts, func(part string) bool { return strings.HasPrefix(part, "0 ") })
	return fmt.Sprintf("%s in %s, %s: %s.", plural(total, "member"), plural(len(c.Groups), "group"),
		plural(len(c.Differences), "difference"), strings.Join(parts, ", "))
}

// factLabel calls a package by its name alone, which leaves the values more room.
func factLabel(fact string) string {
	if name, ok := strings.CutPrefix(fact, "packages."); ok {
		return strings.TrimSuffix(name, ".version")
	}
	return fact
}
