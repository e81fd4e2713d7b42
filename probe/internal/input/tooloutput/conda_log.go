package tooloutput

import (
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgname"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/text"
)

// condaLog reads the plans and transactions of conda and mamba.
type condaLog struct {
	installLog
	heading string
}

func readCondaLog(d *page, first int) (env.Environment, int, bool) {
	l := condaLog{installLog: installLog{page: d}}
	if isRule(d.at(first)) {
		return env.Environment{}, 0, false
	}
	return l.read(first, l.line)
}

func (l *condaLog) line(i int) bool {
	line := l.at(i)
	switch line {
	case "Install:", "Remove:", "Change:", "Upgrade:", "Downgrade:", "Reinstall:":
		l.heading = line
		return isRule(l.at(i + 1))
	}
	if strings.HasPrefix(line, "The following ") && strings.Contains(line, "packages will be ") {
		l.heading = line
		return true
	}
	if isRule(line) || startsWithAny(line, document.Words().CondaProgress...) {
		return true
	}
	if l.heading == "" && !text.ContainsAny(line, "::", " --> ") && !startsWithAny(line, "+ ", "- ", "Linking ", "Unlinking ") {
		return false
	}
	words := strings.Fields(line)
	var r pkgspec.Requirement
	var ok bool
	removed := strings.Contains(l.heading, "REMOVED")
	switch {
	case words[0] == "+", words[0] == "-":
		r, ok = l.mambaRow(words[1:])
		removed = words[0] == "-"
	case len(words) == 2 && (words[0] == "Linking" || words[0] == "Unlinking"):
		r, ok = condaFile(words[1])
		removed = words[0] == "Unlinking"
	case len(words) == 1 && removed:
		r, ok = condaFile(words[0])
	case strings.Contains(line, "|") && strings.HasSuffix(l.heading, "downloaded:"):
		r, ok = downloadRow(tableWords(line))
	default:
		r, ok = planRow(line)
	}
	switch {
	case ok && removed:
		l.remove(r.Name)
	case ok:
		l.add(r, i)
	default:
		return l.heading != "" && l.indented(i) && text.ContainsAny(line, "::", "-->", "|") // conda cuts long rows with ~
	}
	return true
}

// mambaRow reads "NAME VERSION BUILD CHANNEL SIZE". Without a heading, only the size tells it from an item of a list.
func (l *condaLog) mambaRow(words []string) (pkgspec.Requirement, bool) {
	if len(words) < 4 {
		return pkgspec.Requirement{}, false
	}
	size := words[len(words)-1]
	if l.heading == "" && size != "Cached" && (len(words) == 4 || !strings.HasSuffix(size, "B")) {
		return pkgspec.Requirement{}, false
	}
	return pkgspec.Conda(words[0], words[1], words[2], words[3])
}

// downloadRow reads "NAME-VERSION BUILD SIZE UNIT [CHANNEL]".
func downloadRow(words []string) (pkgspec.Requirement, bool) {
	if len(words) < 4 {
		return pkgspec.Requirement{}, false
	}
	return condaFile(strings.Join(words[4:], "") + "::" + words[0] + "-" + words[1])
}

// planRow reads "NAME [OLD -->] NEW", where NEW is CHANNEL::NAME-VERSION-BUILD or VERSION-BUILD [CHANNEL].
func planRow(line string) (pkgspec.Requirement, bool) {
	name, rest, _ := strings.Cut(line, " ")
	name = strings.TrimSuffix(name, ":")
	if _, after, ok := strings.Cut(rest, "--> "); ok {
		rest = after
	}
	file, channel, _ := strings.Cut(rest, " ")
	if !strings.Contains(file, "::") {
		file = firstWord(channel) + "::" + name + "-" + file
	}
	r, ok := condaFile(file)
	return r, ok && r.Name == pkgname.Package(name)
}

// condaFile reads [CHANNEL::]NAME-VERSION-BUILD.
func condaFile(s string) (pkgspec.Requirement, bool) {
	return pkgspec.CondaURL(strings.TrimPrefix(strings.Replace(s, "::", "/", 1), "/") + ".conda")
}
