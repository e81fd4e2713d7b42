package tooloutput

import (
	"fmt"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/nvsmi"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/secrets"
	"envcheck/probe/internal/text"
)

// csvColumns returns the columns of the table that starts at a line, which is its header or, after a command that
// asks for none, its first row.
func csvColumns(d *page, first int) (columns []string, isHeader bool) {
	line, command := d.at(first), d.at(first-1)
	_, asked, hasCommand := strings.Cut(command, "--query-gpu")
	if hasCommand && strings.Contains(command, "noheader") {
		return nvsmi.Cells(firstWord(strings.TrimLeft(asked, "= "))), false
	}
	if !hasCommand && !text.ContainsAny(strings.ToLower(line), "driver", "compute", "memory", "pci", "utilization") {
		return nil, false
	}
	columns = csvCells(d, first)
	sure := false
	for i, column := range columns {
		name, _, _ := strings.Cut(strings.ToLower(column), " [")
		if !pkgspec.IsName(strings.ReplaceAll(name, " ", "_")) {
			return nil, false
		}
		known := slices.IndexFunc(document.Words().SMIColumns, func(s string) bool { return s == name || len(columns) > 1 && asWords(s) == asWords(name) })
		if known >= 0 {
			name = document.Words().SMIColumns[known]
		}
		columns[i], sure = name, sure || known >= 0 || hasCommand && pkgspec.IsName(name)
	}
	if !sure {
		return nil, false
	}
	return columns, true
}

// StartsWithCSV reports whether a text opens with the header of nvidia-smi's CSV.
func StartsWithCSV(content string) bool {
	const maxHeader = 8 << 10
	header, _, _ := strings.Cut(strings.TrimSpace(content), "\n")
	if len(header) > maxHeader {
		return false
	}
	columns, _ := csvColumns(newPage("", header), 0)
	return len(columns) > 1
}

func readSMICSV(d *page, first int) (env.Environment, int, bool) {
	var e env.Environment
	columns, isHeader := csvColumns(d, first)
	if columns == nil {
		return e, 0, false
	}
	seen := map[int]bool{}
	addRow := func(i int) bool {
		if nvsmi.IsLost(d.at(i)) {
			e.Problems = append(e.Problems, env.Problem{Cause: secrets.Excerpt(d.at(i)), Source: d.observed(i).Source})
			return true
		}
		if strings.Trim(d.at(i), ",; ") == "" {
			return true
		}
		row, ok := csvRow(d, columns, i)
		if !ok || len(seen) > 0 && d.at(i-1) == "" {
			return false
		}
		if version := row["driver_version"]; version != "" && e.Driver == nil {
			e.Driver = &env.Driver{Version: version, Origin: d.observed(i)}
		}
		gpu := row.GPU()
		if gpu.Index, ok = smallNumber(row["index"]); !ok {
			gpu.Index = len(seen)
		}
		gpu.Visible, gpu.MIG, gpu.Origin = true, false, d.observed(i) // the table does not list MIG instances
		if !seen[gpu.Index] && gpu.Name+gpu.Capability != "" {
			e.GPUs = append(e.GPUs, gpu)
		}
		seen[gpu.Index] = true
		return true
	}
	if !isHeader && !addRow(first) {
		return e, 0, false
	}
	last := d.extend(first, addRow)
	return e, last, len(seen)+len(e.Problems) > 0
}

func asWords(column string) string {
	return strings.ReplaceAll(strings.ReplaceAll(column, "_", " "), ".", " ")
}

// csvCells also reads what a spreadsheet saves: a separator at the end, or tabs, which cleaning has made four spaces.
func csvCells(d *page, i int) []string {
	line := strings.TrimRight(d.at(i), ",; ")
	if line != "" && !strings.ContainsAny(line, ",;") {
		line = strings.ReplaceAll(strings.TrimSpace(d.spaced[i]), "    ", ",")
	}
	return nvsmi.Cells(line)
}

func csvRow(d *page, columns []string, i int) (nvsmi.Row, bool) {
	cells := csvCells(d, i)
	if len(cells) != len(columns) || strings.HasPrefix(d.at(i), prompt) || cells[0] == columns[0] {
		return nil, false
	}
	row := nvsmi.NewRow(columns, cells)
	for _, column := range []string{"index", "driver_version", "compute_cap"} {
		if value, ok := row[column]; ok && !version.IsNumber(value) {
			return nil, false
		}
	}
	return row, true
}

func checkSMICSV(d *page, first int) error {
	columns, isHeader := csvColumns(d, first)
	if !isHeader || len(columns) < 2 {
		return nil
	}
	_, last, hasRows := readSMICSV(d, first)
	line := d.at(last + 1)
	switch {
	case !hasRows && d.next(first) == len(d.lines):
		return fmt.Errorf("%s: nvidia-smi's CSV has a header and no rows", d.observed(first).Source)
	case line == d.at(first), line == "", strings.HasPrefix(line, prompt), hasRows && !strings.Contains(line, ","):
		return nil
	}
	return fmt.Errorf("%s: %s does not fit the %d columns of nvidia-smi's CSV", d.observed(last+1).Source, secrets.Excerpt(line), len(columns))
}
