package listing

import (
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/text"
)

// rowParser reads the package on one line.
type rowParser func(line string) (pkgspec.Requirement, bool)

// maxRowLength is far beyond any real row.
const maxRowLength = 4096

// countRows counts the lines that parse accepts, and the other lines that are not chatter.
func countRows(d document.Document, parse rowParser) (rows, others int) {
	// The start of a document is enough to tell, and spares each format a pass over all of it.
	const enough = 32
	for _, line := range text.Lines(d.Text) {
		if _, ok := parseRow(line, parse); ok {
			rows++
		} else if !document.IsChatter(line) {
			others++
		}
		if rows == enough || others > enough {
			break
		}
	}
	return rows, others
}

// isMostly reports whether at least half of a document's lines are rows.
func isMostly(d document.Document, parse rowParser) bool {
	rows, others := countRows(d, parse)
	return rows > 0 && rows >= others
}

func parseRow(line string, parse rowParser) (pkgspec.Requirement, bool) {
	if len(line) > maxRowLength {
		return pkgspec.Requirement{}, false
	}
	return parse(line)
}

// readRows reads a listing with one package on each line.
func readRows(d document.Document, parse rowParser) *listing {
	l := &listing{Document: d}
	for number, line := range text.Lines(d.Text) {
		if r, ok := parseRow(line, parse); ok {
			l.add(number, r)
			if r.Installer != env.Conda && isTyped(line, r) {
				l.others.WriteString(line + "\n")
			}
		} else if document.IsChatter(line) {
			l.readHeading(number, line)
		} else {
			l.skip(number, line)
			l.others.WriteString(line + "\n")
		}
		if l.rows+len(l.found.Problems) > document.MaxEntries {
			break
		}
	}
	return l
}

func (l *listing) readHeading(number int, line string) {
	if subdir, ok := strings.CutPrefix(line, "# platform:"); ok {
		platform, _ := pkgspec.Platform(strings.TrimSpace(subdir))
		l.state(number, platform)
	}
	for _, heading := range []string{"packages in environment at", "packages in environment:", " environment at:"} {
		if _, prefix, ok := strings.Cut(line, heading); ok {
			l.statePrefix(number, prefix)
		}
	}
}

func hasColumnHeading(d document.Document, first string) bool {
	for _, line := range text.Lines(d.Text) {
		if document.IsColumnHeading(strings.TrimLeft(line, "# "), first) {
			return true
		}
	}
	return false
}
