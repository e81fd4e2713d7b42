// Package judge runs the rules and weighs what they find: one finding for each cause, and an error only where every
// reading of the facts fails.
package judge

import (
	"slices"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/rules"
)

// Result is what the rules make of an environment.
type Result struct {
	// Findings holds errors, then warnings, then notes, each with root causes first.
	Findings  []finding.Finding
	Unchecked []finding.Unchecked
	Passed    []string
	// Compared is set where a framework's build was compared with every visible GPU.
	Compared bool
}

// cause is a finding with those that follow from it.
type cause struct {
	rules.Finding
	effects []rules.Finding
	// confirmed is set where the input shows the very failure that the finding predicts.
	confirmed bool
}

// Stack judges the likeliest reading of an environment, and looks at the others where that one fails.
func Stack(stack *resolve.Stack, options rules.Options) Result {
	passes := rules.Run(stack, options)
	causes := rootCauses(passes)
	applyReportedVisibility(causes, stack)
	settle(causes, stack, options)
	causes = append(causes, unexplainedNoGPU(causes, stack)...)

	result := Result{Findings: []finding.Finding{}, Unchecked: []finding.Unchecked{}, Passed: []string{}}
	for _, c := range causes {
		result.Findings = append(result.Findings, c.Finding.Finding)
	}
	slices.SortStableFunc(result.Findings, func(a, b finding.Finding) int { return rank(a.Severity) - rank(b.Severity) })
	allKnown := !slices.ContainsFunc(stack.GPUs(), func(gpu resolve.GPU) bool { return gpu.Architecture == nil })
	for _, pass := range passes {
		for _, reason := range pass.Skipped {
			result.Unchecked = append(result.Unchecked, finding.Unchecked{Rule: pass.Rule.ID, Reason: reason})
		}
		found := func(f finding.Finding) bool { return f.Rule == pass.Rule.ID && f.Severity != finding.Note }
		masked := func(c *cause) bool {
			return slices.ContainsFunc(c.effects, func(f rules.Finding) bool { return found(f.Finding) })
		}
		if pass.Checked && !slices.ContainsFunc(result.Findings, found) && !slices.ContainsFunc(causes, masked) {
			result.Passed = append(result.Passed, pass.Rule.ID)
		}
		result.Compared = result.Compared || pass.Compared && (allKnown || pass.Rule.RanForReal)
	}
	return result
}

func rank(severity finding.Severity) int {
	return slices.Index([]finding.Severity{finding.Error, finding.Warning, finding.Note}, severity)
}

func rootCauses(passes []*rules.Pass) []*cause {
	var causes []*cause
	for _, pass := range passes {
		for _, f := range pass.Findings {
			root := slices.IndexFunc(causes, func(c *cause) bool {
				waived := pass.Rule.RanForReal && pass.Waives != nil && pass.Waives(c.Finding.Finding)
				return !waived && slices.Contains(pass.Rule.YieldsTo, c.Rule) && explains(c.Finding, f)
			})
			if root >= 0 {
				causes[root].effects = append(causes[root].effects, f)
			} else {
				causes = append(causes, &cause{Finding: f})
			}
		}
	}
	return causes
}

// explains reports whether one finding is about the same thing as another, on the same GPUs, and no milder.
func explains(root, f rules.Finding) bool {
	sameThing := root.Subject == f.Subject || slices.Contains(f.Involves, root.Subject)
	otherGPU := len(root.GPUs) > 0 && slices.ContainsFunc(f.GPUs, func(name string) bool { return !slices.Contains(root.GPUs, name) })
	return sameThing && !otherGPU && root.Severity != finding.Note && rank(root.Severity) <= rank(f.Severity)
}
