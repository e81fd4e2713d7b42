package resolve

import (
	"cmp"
	"strings"

	"envcheck/probe/env"
)

// DescribeHealth names all that is amiss with a GPU, or says "well". It leaves out counts, so that alike GPUs read alike.
func DescribeHealth(h env.Health) string {
	var parts []string
	add := func(is bool, text string) {
		if is {
			parts = append(parts, text)
		}
	}
	add(h.Recovery != "", "needs "+h.Recovery)
	add(h.ComputeMode != "", "compute mode "+h.ComputeMode)
	add(h.Taken, "taken")
	add(h.Uncorrected > 0, "uncorrected ECC errors")
	add(h.Remap != "", "remap "+h.Remap)
	add(h.Slowdown != "", "slowed by "+h.Slowdown)
	add(h.Fabric != "" && h.Fabric != "up", "fabric "+h.Fabric)
	return cmp.Or(strings.Join(parts, ", "), "well")
}
