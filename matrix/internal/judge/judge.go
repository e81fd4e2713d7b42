// Package judge runs the rules and weighs what they find: one finding for each cause, and an error only where every
// reading of the facts fails.
package judge

import (
	"maps"
	"slices"
	"strings"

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
}

// Stack judges the likeliest reading of an environment, and looks at the others where that one fails.
func Stack(stack *resolve.Stack, options rules.Options) Result {
	passes := rules.Run(stack, options)
	causes := rootCauses(passes)
	settle(causes, stack, options)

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
		if pass.Checked && !slices.ContainsFunc(pass.Findings, func(f rules.Finding) bool { return f.Severity != finding.Note }) {
			result.Passed = append(result.Passed, pass.Rule.ID)
		}
		result.Compared = result.Compared || pass.Compared && (allKnown || pass.Rule.Witness)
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
				waived := pass.Rule.Witness && pass.Waives != nil && pass.Waives(c.Finding.Finding)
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

// errorSet holds errors by rule, subject and GPUs.
type errorSet map[string]bool

func keyOf(f rules.Finding) string {
	return f.Rule + "\x00" + f.Subject + "\x00" + strings.Join(f.GPUs, "\x00")
}

func errorsOf(stack *resolve.Stack, options rules.Options) errorSet {
	errors := errorSet{}
	for _, pass := range rules.Run(stack, options) {
		for _, f := range pass.Findings {
			if f.Severity == finding.Error {
				errors[keyOf(f)] = true
			}
		}
	}
	return errors
}

// settle turns into a warning each error that another reading of the facts is free of.
func settle(causes []*cause, stack *resolve.Stack, options rules.Options) {
	isError := func(c *cause) bool { return c.Severity == finding.Error }
	for _, doubt := range stack.Doubts() {
		if !slices.ContainsFunc(causes, isError) {
			return
		}
		certain, ok := unavoidable(doubt, options)
		for _, c := range causes {
			stays := certain[keyOf(c.Finding)] || slices.ContainsFunc(c.effects, func(f rules.Finding) bool { return certain[keyOf(f)] })
			if ok && isError(c) && !stays {
				c.Severity = finding.Warning
				c.Message += ", if the likeliest reading is right"
				c.Fix = doubt.Settle + "\n" + c.Fix
			}
		}
	}
}

// unavoidable returns the errors that every reading has, and whether some reading has no others. Where none does, the
// readings only trade one error for another.
func unavoidable(doubt resolve.Doubt, options rules.Options) (errorSet, bool) {
	var common errorSet
	fewest := -1
	for reading := range doubt.Readings {
		errors := errorsOf(reading, options)
		if len(errors) == 0 {
			return nil, true
		}
		if fewest < 0 || len(errors) < fewest {
			fewest = len(errors)
		}
		if common == nil {
			common = errors
		}
		maps.DeleteFunc(common, func(key string, _ bool) bool { return !errors[key] })
	}
	return common, fewest == len(common)
}
