package main

import (
	"fmt"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
)

// result sets what one build holds against its row. Both are written as keys of a row, and listed may be empty.
type result struct {
	label, build, read, listed string
}

func (r result) agrees() bool { return r.read == r.listed }

func (r result) String() string {
	switch {
	case r.agrees():
		return fmt.Sprintf("agrees    %s: %s", r.label, r.read)
	case r.listed == "":
		return fmt.Sprintf("unlisted  %s\n  binary: { %s, %s }", r.label, r.build, r.read)
	}
	return fmt.Sprintf("differs   %s\n  matrix: { %s, %s }\n  binary: { %s, %s }", r.label, r.build, r.listed, r.build, r.read)
}

func compare(stack *resolve.Stack) []result {
	var results []result
	for _, p := range stack.CUDAFrameworks() {
		main := mainKernels(stack, p)
		hasKernels := func(b *tables.Build) bool { return b.Cubins != "" }
		if main == nil || !slices.ContainsFunc(slices.Concat(p.Spec.Builds, p.Spec.Defaults), hasKernels) {
			continue
		}
		r := result{
			label: fmt.Sprintf("%s (%s, CUDA %s)", p.Label(), p.Channel, p.CUDA),
			build: fmt.Sprintf("cuda = %q, versions = %q, channel = %q, platform = %q", p.CUDA, p.Version, p.Channel, stack.Target.OS+"/"+stack.Target.Arch),
			read:  kernelKeys(main.Set.Cubins, main.Set.PTX),
		}
		// The resolved build may have borrowed its kernels from another, so only the build's own row counts.
		for _, a := range stack.Artifacts(p.Spec, p.Version) {
			if a.Channel == p.Channel && version.Same(a.CUDA, p.CUDA) && a.Cubins != "" {
				r.listed = kernelKeys(a.Cubins.List(), a.PTX.List())
				break
			}
		}
		results = append(results, r)
	}
	return results
}

// mainKernels returns the set that most of a framework was built as. Its plugins may hold its kernels.
func mainKernels(stack *resolve.Stack, p *resolve.Package) (main *resolve.Kernels) {
	for _, code := range stack.Code {
		if code.Spec == nil || code.Spec != p.Spec && (!code.Spec.Supplies || code.Spec.Host != p.Spec.Name) {
			continue
		}
		if kernels := code.Main(); kernels != nil && (main == nil || kernels.Set.Count > main.Set.Count) {
			main = kernels
		}
	}
	return main
}

func kernelKeys(cubins, ptx []string) string {
	keys := fmt.Sprintf("cubins = %q", strings.Join(cubins, " "))
	if len(ptx) > 0 {
		keys += fmt.Sprintf(", ptx = %q", strings.Join(ptx, " "))
	}
	return keys
}
