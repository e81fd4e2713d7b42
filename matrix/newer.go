package matrix

import (
	"slices"

	"envcheck/internal/version"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
)

// newerThanMatrix names the parts of a stack that came after all of their kind that the matrix lists.
func newerThanMatrix(stack *resolve.Stack) []string {
	var names []string
	add := func(newer bool, name string) {
		if newer && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, gpu := range stack.GPUs() {
		// A new GPU may be numbered below an old one, so any capability that is not listed counts, but for the very old.
		if gpu.Architecture == nil && version.Below(stack.Tables.Architectures()[0].Capability, gpu.Capability) {
			add(true, "compute capability "+gpu.Capability)
		}
	}
	if driver := stack.Driver; driver.Branch == nil && driver.Version != "" {
		add(version.Below(last(stack.Tables.Drivers()).Branch, driver.Version), "driver "+driver.Version)
	}
	addCUDA := func(v string) {
		if version.Numeric(v) != "" && stack.Tables.CUDA(v) == nil {
			add(version.Below(last(stack.Tables.CUDAs()).Version, v), "CUDA "+version.Minor(v))
		}
	}
	addCuDNN := func(v string) {
		if v != "" {
			add(stack.Tables.Package(tables.ProvidesCuDNN).Predates(v), "cuDNN "+version.Minor(v))
		}
	}
	if toolkit := stack.Env.Toolkit; toolkit != nil {
		addCUDA(toolkit.Version)
	}
	if cudnn := stack.Env.CuDNN; cudnn != nil {
		addCuDNN(cudnn.Version)
	}
	for _, p := range stack.Packages {
		addCUDA(p.CUDA)
		if p.Spec.Provides == tables.ProvidesCuDNN {
			addCuDNN(p.Version)
		} else if p.Spec.Role != tables.Library {
			add(p.Spec.Predates(p.Version), p.Label())
			addCuDNN(p.CuDNN)
		}
	}
	return names
}

func last[T any](rows []T) T { return rows[len(rows)-1] }
