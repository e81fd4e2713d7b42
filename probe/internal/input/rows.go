package input

import (
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/text"
)

// rowParser reads the package on one line.
type rowParser func(line string) (pkgspec.Requirement, bool)

// maxRowLength is far beyond any real row.
const maxRowLength = 4096

// countRows counts the lines that parse accepts, and the other lines that are not chatter.
func countRows(d Document, parse rowParser) (rows, others int) {
	// The start of a document is enough to tell, and spares each format a pass over all of it.
	const enough = 32
	for _, line := range text.Lines(d.Text) {
		if _, ok := parseRow(line, parse); ok {
			rows++
		} else if !isChatter(line) {
			others++
		}
		if rows == enough || others > enough {
			break
		}
	}
	return rows, others
}

// isMostly reports whether at least half of a document's lines are rows.
func isMostly(d Document, parse rowParser) bool {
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
func readRows(d Document, parse rowParser) *listing {
	l := &listing{Document: d}
	for number, line := range text.Lines(d.Text) {
		if r, ok := parseRow(line, parse); ok {
			l.add(number, r)
			if r.Installer != env.Conda && isTyped(line, r) {
				l.others.WriteString(line + "\n")
			}
		} else if isChatter(line) {
			l.readHeading(number, line)
		} else {
			l.skip(number, line)
			l.others.WriteString(line + "\n")
		}
		if l.rows+len(l.found.Problems) > maxEntries {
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

// chatter starts the lines that surround a listing: comments, commands, and the remarks of pip, uv, conda and docker.
var chatter = []string{
	"#", "$", "@EXPLICIT", "List of packages in environment", "packages in environment at", "Using Python ",
	"WARNING:", "DEPRECATION:", "warning:", "[notice]", "You are using pip version", "You should consider upgrading",
	"Note: you may need to restart", "--->", "Removing intermediate container", "Step ",
	"conda list", "mamba list", "micromamba list", "pip list", "pip freeze", "pip3 list", "pip3 freeze", "uv pip ",
	"python -m pip ", "python3 -m pip ", "!pip ", "!conda ", "%pip ", "%conda ",
	"+ pip", "+ conda ", "+ python", "<details>", "</details>", "<summary>",
}

func isChatter(line string) bool {
	return slices.ContainsFunc(chatter, func(start string) bool { return strings.HasPrefix(line, start) }) ||
		strings.Trim(line, "-─= ") == "" || isColumnHeading(line, "Package") || isColumnHeading(line, "Name")
}

// isColumnHeading reports whether line is a table's heading, with Version as the second column.
func isColumnHeading(line, first string) bool {
	rest, ok := strings.CutPrefix(line, first+" ")
	return ok && strings.HasPrefix(strings.TrimLeft(rest, " "), "Version")
}

func hasColumnHeading(d Document, first string) bool {
	for _, line := range text.Lines(d.Text) {
		if isColumnHeading(strings.TrimLeft(line, "# "), first) {
			return true
		}
	}
	return false
}
