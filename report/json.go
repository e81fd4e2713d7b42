package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"

	"envcheck/matrix/finding"
)

func writeJSON(w io.Writer, value any) error {
	var encoded, out bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// JSON is read in terminals too, and the encoder escapes only the controls below the space.
	for _, r := range encoded.String() {
		if r <= '~' || !isHidden(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// withLists returns r with no nil list, which JSON would print as null.
func withLists(r finding.Report) finding.Report {
	r.Environment.GPUs = list(r.Environment.GPUs)
	r.Environment.Packages = list(r.Environment.Packages)
	r.Supports = list(r.Supports)
	r.Unchecked = list(r.Unchecked)
	r.Passed = list(r.Passed)
	r.Findings = list(r.Findings)
	for i := range r.Findings {
		f := &r.Findings[i]
		f.GPUs, f.Evidence = list(f.GPUs), list(f.Evidence)
	}
	return r
}

// list returns a copy that is never nil.
func list[T any](items []T) []T { return append([]T{}, items...) }
