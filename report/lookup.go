package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

// WriteLookup prints what the matrix says of a GPU, a CUDA release or torch.
func WriteLookup(w io.Writer, l finding.Lookup, o Options) error {
	if o.Format == JSON {
		return writeJSON(w, l)
	}
	if o.Format != Text && o.Format != Markdown {
		return fmt.Errorf("unknown format %q", o.Format)
	}
	p := lookupPage{&page{color: o.Color}, o.Format == Markdown}
	if l.CUDA != nil {
		p.facts("CUDA "+l.CUDA.Version, cudaFacts(*l.CUDA, l.GPUs))
	} else {
		for _, gpu := range l.GPUs {
			p.facts(gpu.Name, generationFacts(gpu))
		}
	}
	for _, release := range l.Releases {
		p.facts("torch "+release.Version, releaseFacts(release))
		if len(release.Builds) > 0 {
			p.columns([]string{"Build", "CUDA", "cuDNN", "Driver from", "Note"}, buildRows(release.Builds))
		}
	}
	p.grid(l.Grid)
	var bugs []string
	for _, bug := range l.Bugs {
		bugs = append(bugs, fmt.Sprintf("%s[%s] in %s: %s. Trigger: %s. Fix: %s", bug.Severity, bug.ID, span(bug.Versions, " to "),
			bug.Summary, bug.Trigger, withSource(strings.ReplaceAll(bug.Workaround, "\n", " "), bug.Source)))
	}
	p.items("Known bugs (most need a certain GPU or package too: a check says which apply)", bugs)
	p.items("Sources, as of "+l.Matrix, l.Sources)
	return p.writeTo(w)
}

// lookupPage lays out the same parts as text or as Markdown.
type lookupPage struct {
	*page
	markdown bool
}

func (p lookupPage) heading(title string) {
	if p.markdown {
		markdownBlock(p.page, "### "+markdownText(title))
		return
	}
	p.block()
	for _, line := range wrap(title, pageWidth) {
		p.add(p.paint(bold, line))
	}
}

func (p lookupPage) prose(text string) {
	if p.markdown {
		markdownBlock(p.page, markdownText(text))
		return
	}
	p.block()
	p.add(wrap(text, pageWidth)...)
}

// facts adds pairs of a label and a value, without those that have no value.
func (p lookupPage) facts(title string, rows [][]string) {
	rows = slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })
	p.heading(title)
	if p.markdown {
		markdownTable(p.page, []string{"Fact", "Value"}, rows)
	} else {
		p.table(rows)
	}
}

func (p lookupPage) columns(header []string, rows [][]string) {
	if p.markdown {
		markdownTable(p.page, header, rows)
		return
	}
	p.block()
	p.table(append([][]string{header}, rows...))
}

func (p lookupPage) items(title string, items []string) {
	if p.markdown {
		markdownSection(p.page, markdownText(title), items)
	} else if len(items) > 0 {
		p.heading(title)
		for _, item := range items {
			marker := " - "
			for _, line := range wrap(item, pageWidth-len(marker)) {
				p.add(marker + line)
				marker = "   "
			}
		}
	}
}

func generationFacts(g finding.Generation) [][]string {
	cuda := between(g.MinCUDA, g.LastCUDA)
	if g.FirstNVCC != g.MinCUDA {
		cuda += "; nvcc compiles for it from " + g.FirstNVCC
	}
	return [][]string{
		{"Capability", g.Capability}, {"Family", g.Family}, {"CUDA", cuda}, {"Driver", between(g.FirstDriver, g.LastDriver)},
		{"Unverified", strings.Join(g.Unverified, ", ")},
	}
}

func cudaFacts(c finding.CUDARelease, gpus []finding.Generation) [][]string {
	ptx := c.PTX
	if c.PTXDriver != "" {
		ptx += ", which driver " + c.PTXDriver + " or later compiles"
	}
	var families []string
	for i, gpu := range gpus {
		if i > 0 && gpus[i-1].Family == gpu.Family {
			families[len(families)-1] += ", " + gpu.Capability
		} else {
			families = append(families, gpu.Family+" "+gpu.Capability)
		}
	}
	return [][]string{
		{"Linux driver", between(c.MinDriver, "")}, {"Windows driver", between(c.MinWindowsDriver, "")}, {"PTX", ptx},
		{"Newest gcc", c.MaxGCC}, {"Runs on", strings.Join(families, "; ")}, {"Unverified", strings.Join(c.Unverified, ", ")},
	}
}

func releaseFacts(r finding.TorchRelease) [][]string {
	rows := [][]string{{"Python", strings.NewReplacer(" - ", " to ", " || ", ", ").Replace(r.Python)}}
	for _, name := range slices.Sorted(maps.Keys(r.Companions)) {
		rows = append(rows, []string{name, span(r.Companions[name], " to ")})
	}
	return rows
}

func buildRows(builds []finding.Build) [][]string {
	var rows [][]string
	for _, b := range builds {
		var notes []string
		if b.PyPI {
			notes = append(notes, "the PyPI default")
		}
		if len(b.Unverified) > 0 {
			notes = append(notes, "unverified: "+strings.Join(b.Unverified, ", "))
		}
		channel, cuda := b.Channel, b.CUDA
		if channel != wheelChannel {
			channel = "conda: " + channel
		}
		if cuda == env.CPU {
			cuda = "none"
		}
		rows = append(rows, []string{channel, cuda, b.CuDNN, b.MinDriver, strings.Join(notes, "; ")})
	}
	return rows
}

// between words a range that may have no end.
func between(first, last string) string {
	switch {
	case first == "":
		return ""
	case last == "":
		return first + " or later"
	}
	return first + " to " + last
}

// span gives the first and the last of a list, with a word between them.
func span(items []string, to string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return items[0] + to + items[len(items)-1]
}
