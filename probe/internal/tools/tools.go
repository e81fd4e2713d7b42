// Package tools finds the output of collect_env, nvidia-smi, nvcc, pip and conda anywhere in a text.
package tools

import "envcheck/probe/internal/fragment"

// Find returns every piece of tool output in a cleaned text, in line order. No two overlap.
func Find(name, text string) []fragment.Fragment {
	return nil
}

// Malformed returns an error, with its line, for a text that plainly is one tool's output but cannot be read.
func Malformed(name, text string) error {
	return nil
}
