package script

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgname"
)

var commandStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:(?:uv +|python[\d.]* +-m +)?pip[\d.]*(?:\.exe)?(?: +-\S+)* +install|(?:uv|poetry) +add` +
		`|(?:conda|mamba|micromamba) +(?:install|create)|apt(?:-get)?(?: +-\S+)* +install|module +load` +
		`|(?:nvidia-docker|docker|podman|apptainer|singularity) +(?:run|pull|exec)) `)
})

// A comparison that is typed without quotes is meant as one, though a shell would take it for a redirection.
var bareComparison = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` [A-Za-z][\w.\[\]-]*(?:[<>]=?\d[\w.*]*)(?:,[<>!=]=?\d[\w.*]*)*(?:\s|$)`)
})

// proseWords end a command that stands in a sentence.
const proseWords = `and or but then so to in on at with without which that it is was i for from as because after before when
	if the a also again works worked fails failed gives does did`

const maxCommand = 8 << 10

// Find returns the install and container commands anywhere in a mixed text, each read by itself.
// A command gives only its GPU packages and those with a version, since other words may be prose.
func Find(name, text string) []document.Fragment {
	var found []document.Fragment
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		if !mayHoldCommand(lines[i]) {
			continue
		}
		first := i
		for size := 0; i+1 < len(lines) && strings.HasSuffix(lines[i], `\`) && size < maxCommand; i++ {
			size += len(lines[i])
		}
		s := NewSystem(&Input{Name: name})
		s.followAll(strings.Join(lines[first:i+1], "\n"), first+1)
		e := s.Facts()
		e.Packages = slices.DeleteFunc(e.Packages, func(p env.Package) bool { return p.Version+p.Range == "" && !pkgname.Watched(p.Name) })
		e.Problems = slices.DeleteFunc(e.Problems, func(p env.Problem) bool { return p.Subject == "" })
		if len(e.Packages)+len(e.Problems) > 0 || e.Python != nil || e.Toolkit != nil || e.CuDNN != nil {
			found = append(found, document.Fragment{Format: "install command", First: first + 1, Last: i + 1, Facts: e})
		}
	}
	return found
}

func mayHoldCommand(line string) bool {
	verbs := []string{" install ", " add ", " create ", " load ", " run ", " pull ", " exec "}
	return len(line) <= maxCommand && slices.ContainsFunc(verbs, func(verb string) bool { return strings.Contains(line, verb) }) &&
		commandStart().MatchString(line)
}

// followAll follows each command in a line, with the lines that continue it.
func (s *System) followAll(text string, line int) {
	lineAt := LineFinder(text, line)
	starts := commandStart().FindAllStringIndex(text, -1)
	for i, at := range starts {
		start, end := at[0], len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		before := text[strings.LastIndex(text[:start], "\n")+1 : start]
		if strings.HasPrefix(strings.TrimSpace(before), "# ") && strings.TrimSpace(before) != "#" {
			continue
		}
		command := cutProse(text[start:end], before)
		script := Script{protectComparisons(command), func(offset int) int { return lineAt(start + min(offset, len(command)-1)) }}
		if s.Run(script) != nil {
			s.Unreadable(command, lineAt(start))
		}
	}
}

// cutProse ends a command at the mark that closes it, or where the sentence around it goes on.
func cutProse(command, before string) string {
	command, _, _ = strings.Cut(command, "`")
	if opening := before[max(len(before)-1, 0):]; opening == `"` || opening == "'" {
		command, _, _ = strings.Cut(command, opening)
	}
	stops, end := strings.Fields(proseWords), 0
	for field := range strings.SplitAfterSeq(command, " ") {
		bare := strings.TrimSpace(field)
		if slices.Contains(stops, strings.ToLower(bare)) || strings.HasPrefix(bare, "(") {
			break
		}
		end += len(field)
		if len(bare) > 2 && strings.ContainsAny(bare[len(bare)-1:], ".?!") {
			break
		}
	}
	command = strings.TrimRight(command[:end], " \n.,:;?!&|\\")
	if !strings.Contains(command, "(") {
		command, _, _ = strings.Cut(command, ")")
	}
	return strings.ReplaceAll(command, ", ", "  ")
}

func protectComparisons(source string) string {
	if !strings.ContainsAny(source, "<>") {
		return source
	}
	for range 2 { // neighbours share the space between them
		source = bareComparison().ReplaceAllStringFunc(source, func(match string) string {
			requirement := strings.TrimSpace(match)
			return strings.Replace(match, requirement, "'"+requirement+"'", 1)
		})
	}
	return source
}
