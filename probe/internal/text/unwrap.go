package text

import "strings"

const (
	// maxPrefix and maxLayers bound the work on one line.
	maxPrefix = 256
	maxLayers = 8

	clock = `\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?`
	stamp = `(?:\d{4}-\d\d-\d\d[T ])?` + clock
)

var (
	// A time, bare or in brackets; GitLab adds a stream id, and `gh run view` the job and the step.
	timestamp = LazyRegexp(`^(?:\[` + stamp + `\]|` + stamp + `(?: \d\d[OE])?|\S.*    \d{4}-\d\d-\d\dT` + clock + `)(?: |$)`)
	buildStep = LazyRegexp(`^(?:#\d+ \d+\.\d+| ?=> => #)(?: |$)`)
	// A service of Docker Compose, a rank of torchrun, or a worker of Ray or vLLM.
	process = LazyRegexp(`^(?:[A-Za-z][\w-]*[-_]\d{1,2} +\||\[(?:rank|default)\d+\]:|\(\w+ pid=\d+[^()]*\))(?: |$)`)
	prompt  = LazyRegexp(`^(?:\([^()]+\) ?)*(?:` +
		`(?:\[[^\]]+@[^\]]+\]|[\w.-]+@[\w.-]+(?:[: ][^$#%]*)?|(?:ba|z)?sh-[\d.]+|[~/]\S* ?)[$#%](?: |$)` +
		`|[\w.-]+:\S+ \w+\$(?: |$)|[$%❯](?: |$)|(?:PS )?[A-Za-z]:\\[^>]*> ?|PS /[^>]*> ?|In \[\d+\]: )`)
)

// unwrap strips the prefixes of a line, in whatever order they were added.
func unwrap(line string) string {
	for range maxLayers {
		size := prefixSize(line[:min(len(line), maxPrefix)])
		if size == 0 {
			break
		}
		line = line[size:]
	}
	bare := strings.TrimLeft(line, " ")
	if isFence(bare) {
		return ""
	}
	if head := bare[:min(len(bare), maxPrefix)]; mayHavePrompt(head) {
		if found := prompt().FindString(head); found != "" {
			return Prompt + bare[len(found):]
		}
	}
	return strings.TrimRight(strings.TrimSuffix(strings.TrimPrefix(line, "```"), "```"), " ")
}

func prefixSize(head string) int {
	switch {
	case head == "":
		return 0
	case strings.HasPrefix(head, "> "):
		return len("> ")
	case head[0] == '>' && !strings.HasPrefix(head, ">="):
		return len(">")
	case len(head) > 1 && head[0] == '#' && head[1] >= '0' && head[1] <= '9', strings.Contains(head, "=> #"):
		return len(buildStep().FindString(head))
	case mayNameProcess(head) && process().MatchString(head):
		return len(process().FindString(head))
	case hasClock(head):
		return len(timestamp().FindString(head))
	}
	return 0
}

func mayNameProcess(head string) bool {
	word, rest, _ := strings.Cut(head, " ")
	return strings.HasSuffix(word, "]:") || strings.HasPrefix(rest, "pid=") ||
		strings.ContainsAny(word, "-_") && strings.HasPrefix(strings.TrimLeft(rest, " "), "|")
}

func hasClock(head string) bool {
	for rest, found := head, true; found; {
		if _, rest, found = strings.Cut(rest, ":"); len(rest) > 2 && rest[2] == ':' {
			return true
		}
	}
	return false
}

func mayHavePrompt(head string) bool {
	if strings.HasPrefix(head, "#") {
		return false
	}
	return strings.ContainsAny(head, "$>") || strings.Contains(head, "# ") || strings.Contains(head, "% ") ||
		strings.HasSuffix(head, "#") || strings.HasSuffix(head, "%") ||
		strings.Contains(head, "❯") || strings.HasPrefix(head, "In [")
}

// isFence reports whether a line is a code fence, with at most a language after it.
func isFence(line string) bool {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return false
	}
	return !strings.ContainsAny(strings.Trim(line, "`~ "), " =#[{")
}
