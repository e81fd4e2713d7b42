package tools

import (
	"fmt"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/smi"
	"envcheck/probe/internal/spec"
	"envcheck/probe/internal/text"
)

// sureColumns are those that no other table has.
var sureColumns = []string{"driver_version", "compute_cap", "memory.total", "memory.free", "memory.used", "pci.bus_id", "utilization.gpu"}

// csvColumns returns the columns of the table that starts at a line, which is its header or, after a command that
// asks for none, its first row.
func csvColumns(d *document, first int) (columns []string, isHeader bool) {
	line, command := d.at(first), d.at(first-1)
	_, asked, hasCommand := strings.Cut(command, "--query-gpu")
	if hasCommand && strings.Contains(command, "noheader") {
		return smi.Cells(firstWord(strings.TrimLeft(asked, "= "))), false
	}
	if !hasCommand && !text.ContainsAny(line, sureColumns...) {
		return nil, false
	}
	columns = smi.Cells(line)
	sure := hasCommand
	for _, column := range columns {
		name, _, _ := strings.Cut(column, " [")
		if !spec.IsName(name) {
			return nil, false
		}
		sure = sure || slices.Contains(sureColumns, name)
	}
	if !sure {
		return nil, false
	}
	return columns, true
}

func readSMICSV(d *document, first int) (env.Environment, int, bool) {
	var e env.Environment
	columns, isHeader := csvColumns(d, first)
	if columns == nil {
		return e, 0, false
	}
	seen := map[int]bool{}
	addRow := func(i int) bool {
		if smi.IsLost(d.at(i)) {
			e.Problems = append(e.Problems, env.Problem{Cause: text.Excerpt(d.at(i)), Source: d.observed(i).Source})
			return true
		}
		row, ok := csvRow(columns, d.at(i))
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
	return e, last, !isHeader || last > first
}

func csvRow(columns []string, line string) (smi.Row, bool) {
	cells := smi.Cells(line)
	if len(cells) != len(columns) || strings.HasPrefix(line, prompt) || cells[0] == columns[0] {
		return nil, false
	}
	row := smi.NewRow(columns, cells)
	for _, column := range []string{"index", "driver_version", "compute_cap"} {
		if value, ok := row[column]; ok && !spec.IsDotted(value) {
			return nil, false
		}
	}
	return row, true
}

func checkSMICSV(d *document, first int) error {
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
	return fmt.Errorf("%s: %s does not fit the %d columns of nvidia-smi's CSV", d.observed(last+1).Source, text.Excerpt(line), len(columns))
}
