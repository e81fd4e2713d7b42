package cmdline

import (
	"path/filepath"

	"mvdan.cc/sh/v3/syntax"

	"envcheck/probe/internal/text"
)

// redirect returns a statement's standard input where that is known, and the files that it writes.
func (s *shell) redirect(redirects []*syntax.Redirect) (stdin string, written []string) {
	for _, r := range redirects {
		input := ""
		switch r.Op {
		case syntax.DplIn, syntax.DplOut:
			continue
		case syntax.Hdoc, syntax.DashHdoc:
			input = s.document(r)
		case syntax.WordHdoc:
			input = s.value(r.Word) + "\n"
		case syntax.RdrIn:
			input, _ = s.files.Text(s.abs(s.value(r.Word)), maxScript) // if it cannot be read, it is not known
			s.spend(len(input) / bytesPerStep)
		default:
			if _, isPipe := r.Word.Parts[0].(*syntax.ProcSubst); !isPipe {
				written = append(written, s.value(r.Word))
			}
			continue
		}
		if r.N == nil && Known(input) {
			stdin = input
		}
	}
	return stdin, written
}

func (s *shell) write(files []string) {
	for _, file := range files {
		if s.job == nil && !text.MatchesAny(file, known().Logs.List()...) && !text.MatchesAny(filepath.Base(file), known().Logs.List()...) {
			s.stop("%s is written first, which may change what the job finds", Show(file))
		}
	}
}
