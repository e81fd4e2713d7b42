package report

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// style is the parameter of a terminal's colour code.
type style string

const (
	plain  style = ""
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	cyan   style = "1;36"
	bold   style = "1"
)

// page collects output as blocks with a blank line between them.
type page struct {
	lines []string
	color bool
	err   error
}

func (p *page) add(lines ...string) { p.lines = append(p.lines, lines...) }

// block starts a new block.
func (p *page) block() {
	if len(p.lines) > 0 && p.lines[len(p.lines)-1] != "" {
		p.add("")
	}
}

func (p *page) writeTo(w io.Writer) error {
	if p.err != nil {
		return p.err
	}
	_, err := io.WriteString(w, strings.Join(p.lines, "\n")+"\n")
	return err
}

func (p *page) paint(s style, text string) string {
	if !p.color || s == plain {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// paragraph adds text after a label, with the lines after the first set further in.
func (p *page) paragraph(indent int, s style, label, text string) {
	const hang = 2
	label = printable(label)
	margin := strings.Repeat(" ", indent)
	lines := wrap(label+" "+text, pageWidth-indent)
	if len(lines) > 1 {
		lines = wrap(label+" "+text, pageWidth-indent-hang)
	}
	for i, line := range lines {
		if i > 0 {
			line = strings.Repeat(" ", hang) + line
		} else if rest, ok := strings.CutPrefix(line, label); ok {
			line = p.paint(s, label) + rest
		}
		p.add(margin + line)
	}
}

// command adds a shell command, with no prompt to get in the way of pasting.
// Windows shells do not continue a line with a backslash, so there it stays on one.
func (p *page) command(indent int, command string, windows bool) {
	lines := []string{printable(command)}
	if !windows {
		lines = wrapCommand(command, pageWidth-indent)
	}
	for _, line := range lines {
		p.add(strings.Repeat(" ", indent) + p.paint(bold, line))
	}
}

// table adds rows in columns, wrapping the widest cells to fit the page.
func (p *page) table(rows [][]string) {
	if len(rows) == 0 {
		return
	}
	padding := tw.Padding{Left: " ", Right: " ", Overwrite: true}
	widths := columnWidths(rows, pageWidth-len(rows[0])*len(padding.Left+padding.Right))
	var out strings.Builder
	table := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(padding),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
	wrapped := make([][]string, len(rows))
	for i, row := range rows {
		for column, cell := range row {
			wrapped[i] = append(wrapped[i], strings.Join(wrap(cell, widths[column]), "\n"))
		}
	}
	if err := errors.Join(table.Bulk(wrapped), table.Render()); err != nil {
		p.err = err
	}
	for line := range strings.Lines(out.String()) {
		p.add(strings.TrimRight(line, " \n"))
	}
}

// columnWidths gives each column what it needs, then narrows the widest until all fit.
func columnWidths(rows [][]string, total int) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], min(total, twwidth.WidthNoCache(printable(cell))))
		}
	}
	excess := -total
	for _, width := range widths {
		excess += width
	}
	for range excess {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}
