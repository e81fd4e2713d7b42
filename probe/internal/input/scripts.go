package input

import (
	"errors"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/dockerfile"
	"envcheck/probe/internal/input/manifest"
	"envcheck/probe/internal/input/script"
)

func readDockerfile(d Document) (env.Environment, error) {
	return ownError(dockerfile.Read(scriptInput(d), d.Text, dockerfile.Options{Stage: d.Environment, BuildArgs: d.BuildArgs, Platform: d.Platform}))
}

func readScript(d Document) (env.Environment, error) {
	return ownError(script.ReadScript(scriptInput(d), d.Text))
}

func ownError(e env.Environment, err error) (env.Environment, error) {
	if errors.Is(err, script.ErrOtherFormat) {
		err = errOtherFormat
	}
	return e, err
}

func scriptInput(d Document) *script.Input {
	in := &script.Input{Name: d.Name, Platform: d.Platform}
	list := func(name, text, python string) (env.Environment, error) {
		return readPackageList(Document{Name: name, Text: text, Platform: d.Platform, Python: python, Include: d.Include})
	}
	in.Inline = func(text string, line int, python string) (env.Environment, error) {
		return list(d.Name, strings.Repeat("\n", line-1)+text, python)
	}
	if d.Include != nil {
		in.Include = func(name, python string) (env.Environment, error) {
			included, err := d.Include(d.Name, name)
			if err != nil {
				return env.Environment{}, err
			}
			return list(included.Name, included.Text, python)
		}
	}
	return in
}

// readPackageList reads a file that pip or conda is told to install.
func readPackageList(d Document) (env.Environment, error) {
	readers := []func(Document) (env.Environment, error){
		projectFile(manifest.CondaLock), projectFile(manifest.CondaEnvironment), projectFile(manifest.Pylock),
		projectFile(manifest.Pyproject), readCondaExplicit, readCondaExport,
	}
	for _, read := range readers {
		if e, err := read(d); !errors.Is(err, errOtherFormat) {
			return e, err
		}
	}
	return projectFile(manifest.Requirements)(d)
}
