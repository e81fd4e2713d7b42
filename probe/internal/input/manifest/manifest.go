// Package manifest reads the files in which a project says what to install: requirements, environments and locks.
package manifest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/text"
)

// ErrOtherFormat is a reader's answer to a text that is not of its format.
var ErrOtherFormat = errors.New("not this format")

// maxEntries bounds the memory that one input can claim.
const maxEntries = 100_000

// Options describes the target. Every field may be left out.
type Options struct {
	Platform env.Platform
	// Python is the version for which markers are evaluated.
	Python string
	// Environment names the environments, extras or groups to check, with commas between them.
	Environment string
	// Include returns the path and text of a file that the file called from names.
	Include func(from, name string) (path, text string, err error)
}

// manifest is one file being read, with the facts found so far.
type manifest struct {
	name, text string
	Options
	found env.Environment
}

func newManifest(name, content string, o Options) *manifest {
	return &manifest{name: name, text: content, Options: o}
}

func source(name string, line int) string {
	return name + ":" + strconv.Itoa(line)
}

func (d *manifest) origin(line int) env.Origin {
	return env.Origin{Source: source(d.name, line), Basis: env.Declared}
}

func (d *manifest) remark(format string, args ...any) {
	d.found.Remarks = append(d.found.Remarks, d.name+": "+fmt.Sprintf(format, args...))
}

func (d *manifest) errTooMany() error {
	return fmt.Errorf("%s: more than %d entries, which is the limit", d.name, maxEntries)
}

// withoutCommand blanks the commands above a file that was copied from a terminal. Lines keep their numbers.
func withoutCommand(content string) string {
	offset := 0
	for line := range strings.Lines(content) {
		if !strings.HasPrefix(line, text.Prompt) && strings.TrimSpace(line) != "" {
			break
		}
		offset += len(line)
	}
	if offset == 0 {
		return content
	}
	return strings.Repeat("\n", strings.Count(content[:offset], "\n")) + content[offset:]
}

// firstLine returns the first line that is not a comment, a command or YAML's start mark.
func firstLine(content string) string {
	for _, line := range text.Lines(content) {
		if line[0] != '#' && line != "---" && !strings.HasPrefix(line, text.Prompt) {
			return line
		}
	}
	return ""
}

// hasLine reports whether a line starts with any of the prefixes, after its indentation.
func hasLine(content string, prefixes ...string) bool {
	for _, line := range text.Lines(content) {
		for _, prefix := range prefixes {
			if strings.HasPrefix(line, prefix) {
				return true
			}
		}
	}
	return false
}
