package document

import (
	"slices"
	"strings"

	"envcheck/internal/dataset"
)

// ToolWords is data/probe/tool-output.toml, which explains the fields.
type ToolWords struct {
	Chatter         []string
	CondaProgress   []string `toml:"conda_progress"`
	PipProgress     []string `toml:"pip_progress"`
	PipShow         []string `toml:"pip_show"`
	ProcInformation []string `toml:"proc_information"`
	SMIColumns      []string `toml:"smi_columns"`
	SMITopLabels    []string `toml:"smi_top_labels"`
}

// Words decodes the file on first use.
var Words = dataset.Lazy[ToolWords]("probe/tool-output.toml")

// IsChatter reports whether a line is one of those that surround a listing.
func IsChatter(line string) bool {
	return slices.ContainsFunc(Words().Chatter, func(start string) bool { return strings.HasPrefix(line, start) }) ||
		strings.Trim(line, "-─= ") == "" || IsColumnHeading(line, "Package") || IsColumnHeading(line, "Name")
}

// IsColumnHeading reports whether line is a table's heading, with Version as the second column.
func IsColumnHeading(line, first string) bool {
	rest, ok := strings.CutPrefix(line, first+" ")
	return ok && strings.HasPrefix(strings.TrimLeft(rest, " "), "Version")
}
