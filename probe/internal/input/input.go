// Package input recognises a text by its content and reads the facts in it. Each format has a file.
package input

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/facts"
	"envcheck/probe/internal/input/manifest"
	"envcheck/probe/internal/input/tooloutput"
	"envcheck/probe/internal/secrets"
	"envcheck/probe/internal/text"
)

// formats is tried in order, so one with a sure mark goes before one that is known only by the shape of its lines.
var formats = []format{
	{Report, readReport},
	{"Dockerfile", readDockerfile},
	{"shell script", readScript},
	{"Pipfile.lock", projectFile(manifest.PipfileLock)},
	{"pixi.lock", projectFile(manifest.PixiLock)},
	{"conda-lock.yml", projectFile(manifest.CondaLock)},
	{"environment.yml", projectFile(manifest.CondaEnvironment)},
	{"poetry.lock", projectFile(manifest.PoetryLock)},
	{"uv.lock", projectFile(manifest.UVLock)},
	{"pylock.toml", projectFile(manifest.Pylock)},
	{"pyproject.toml", projectFile(manifest.Pyproject)},
	{"conda list --json", readCondaJSON},
	{"pip list --format json", readPipJSON},
	{"conda list --explicit", readCondaExplicit},
	{"conda list --export", readCondaExport},
	{"pip list", readPipList},
	{"conda list", readCondaList},
	{"requirements.txt", projectFile(manifest.RequirementsFile)},
	{"pip freeze", readPipFreeze},
}

type format struct {
	name string
	// read returns errOtherFormat for a document that is not its own, and another error for one that is but is malformed.
	read func(Document) (env.Environment, error)
}

var errOtherFormat = errors.New("not this format")

// maxEntries bounds the memory that one input can claim.
const maxEntries = 100_000

// maxGPUs bounds the time of a check, which compares GPUs with each other.
const maxGPUs = 1024

// Document is an input after text.Clean.
type Document struct {
	Name string
	Text string
	// Platform is the target, for a format that holds several. It may be the zero value.
	Platform env.Platform
	// Python is the target's version, for markers. It may be empty.
	Python string
	// Environment names the environment, extra or build stage to check, for a format that holds several.
	Environment string
	// BuildArgs overrides a Dockerfile's ARG defaults.
	BuildArgs map[string]string
	// Include reads and cleans a file that the document names, relative to the file called from. It is nil for a stream.
	Include func(from, name string) (Document, error)
}

// Read returns the name of the document's format and its facts. An error names the document.
func Read(d Document) (string, env.Environment, error) {
	format, e, err := recognise(d)
	if err == nil && len(e.GPUs) > maxGPUs {
		return "", env.Environment{}, fmt.Errorf("%s: more than %d GPUs, which is the limit", d.Name, maxGPUs)
	}
	facts.Enforce(&e)
	return format, e, err
}

func recognise(d Document) (string, env.Environment, error) {
	if strings.TrimSpace(d.Text) == "" {
		return "", env.Environment{}, Refuse(d.Name, errors.New("it is empty"))
	}
	if tooloutput.StartsWithCSV(d.Text) { // with semicolons, its rows look like requirements with markers
		return readPasted(d)
	}
	for _, f := range formats {
		e, err := f.read(d)
		if errors.Is(err, errMixed) {
			break
		}
		if !errors.Is(err, errOtherFormat) {
			return f.name, e, err
		}
	}
	return readPasted(d)
}

// Refuse makes the error for an input of no use: its name, the cause, and what is accepted.
func Refuse(name string, cause error) error {
	accepted := make([]string, len(formats))
	for i, f := range formats {
		accepted[i] = f.name
	}
	return fmt.Errorf("%s: %w; accepted: %s", name, cause, strings.Join(append(accepted, pastedFormats), ", "))
}

func firstLine(d Document) string {
	for number, line := range text.Lines(d.Text) {
		if !isChatter(line) {
			return fmt.Sprintf(" (line %d is %s)", number, secrets.Excerpt(line))
		}
	}
	return ""
}

func (d Document) source(line int) string {
	return d.Name + ":" + strconv.Itoa(line)
}

func (d Document) errTooMany() error {
	return fmt.Errorf("%s: more than %d entries, which is the limit", d.Name, maxEntries)
}
