// Package matrix judges an environment against the compatibility matrix. After Load, nothing in it does I/O.
package matrix

import (
	"slices"
	"strings"

	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/rules"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

// Matrix is the embedded matrix, with a site's files laid over it. It is safe for concurrent use.
type Matrix struct {
	tables *tables.Tables
}

// Load returns the matrix. A row of a site's file replaces the row with the same key, and a later file wins.
// An error names the file and the key.
func Load(siteFiles ...string) (*Matrix, error) {
	loaded, err := tables.Load(siteFiles...)
	if err != nil {
		return nil, err
	}
	return &Matrix{loaded}, nil
}

// Date is the day up to which the embedded matrix is current.
func (m *Matrix) Date() string { return m.tables.Date() }

// GPUs returns the target GPUs for some names: models, capabilities, families or cloud instance types.
// One name may hold several, with commas between them.
func (m *Matrix) GPUs(names ...string) ([]env.GPU, error) {
	if len(names) == 0 {
		return nil, nil
	}
	var gpus []env.GPU
	for name := range strings.SplitSeq(strings.Join(names, ","), ",") {
		named, err := resolve.TargetGPUs(m.tables, name)
		if err != nil {
			return nil, err
		}
		for _, gpu := range named {
			gpu.Index, gpu.Visible, gpu.Origin = len(gpus), true, env.Origin{Source: "--gpu", Basis: env.Flag}
			gpus = append(gpus, gpu)
		}
	}
	return gpus, nil
}

// GPUNames lists the GPU models, sorted.
func (m *Matrix) GPUNames() []string {
	var names []string
	for _, row := range m.tables.GPUs() {
		names = append(names, row.Names...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Rule is one kind of finding.
type Rule struct {
	ID, Doc string
}

// Rules lists the rules, root causes first.
func Rules() []Rule {
	list := make([]Rule, len(rules.All))
	for i, rule := range rules.All {
		list[i] = Rule{rule.ID, rule.Doc}
	}
	return list
}
