package tooloutput

import (
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
)

// readModuleBanner also claims the line about gcc, which built the module and need not be the one on PATH.
func readModuleBanner(d *page, first int) (env.Environment, int, bool) {
	banner, ok := strings.CutPrefix(d.at(first), "NVRM version:")
	if !ok {
		return env.Environment{}, 0, false
	}
	for word := range strings.FieldsSeq(banner) {
		if strings.Contains(word, ".") && version.IsNumber(word) {
			last := d.extend(first, func(i int) bool { return strings.HasPrefix(d.at(i), "GCC version:") })
			return env.Environment{Driver: &env.Driver{Version: word, Origin: d.observed(first)}}, last, true
		}
	}
	return env.Environment{}, 0, false
}

func readGPUInformation(d *page, first int) (env.Environment, int, bool) {
	var e env.Environment
	addGPU := func(i int) bool {
		name, ok := d.after(i, "Model:")
		if ok = ok && strings.HasPrefix(d.at(d.next(i)), "IRQ:"); ok && name != "Unknown" {
			e.GPUs = append(e.GPUs, env.GPU{Index: len(e.GPUs), Name: name, Visible: true, Origin: d.observed(i)})
		}
		return ok
	}
	if !addGPU(first) {
		return e, 0, false
	}
	last := d.extend(first, func(i int) bool {
		label, _, _ := field(d.at(i))
		return slices.Contains(document.Words().ProcInformation, label) || addGPU(i)
	})
	return e, last, true
}
