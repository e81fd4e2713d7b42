// Package launch works out what a command line will start, from files alone.
package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"envcheck/internal/dataset"
	"envcheck/probe/internal/host"
)

// Job is what a command line comes to.
type Job struct {
	// Program is the file that the first word names.
	Program string
	// Python is the interpreter that will run, or "" where the command does not show it.
	Python string
	// Launcher is the program that hides the job, as in "conda run". Elsewhere is set if it hides the machine too.
	Launcher  string
	Elsewhere bool
	// Host has the variables and the working directory that the job will get.
	Host *host.Host
}

type vocabulary struct {
	OtherMachine []string `toml:"other_machine"`
	OtherPython  []string `toml:"other_python"`
	Transparent  []string
}

var known = dataset.Lazy[vocabulary]("probe/commands.toml")

// maxSteps ends a chain of scripts that name each other.
const maxSteps = 16

// defaultPath is searched where PATH is not set, as execvp does.
const defaultPath = "/bin:/usr/bin"

var errNotFound = notFound{}

type notFound struct{}

func (notFound) Error() string        { return "command not found" }
func (notFound) Is(target error) bool { return target == fs.ErrNotExist }

// Find follows a command through env, scripts and wrappers. It fails where the command cannot start, with an error
// that matches fs.ErrNotExist if a program is missing.
func Find(h *host.Host, args []string) (Job, error) {
	own := *h
	own.Vars = maps.Clone(h.Vars)
	j := Job{Host: &own}
	neededBy := ""
	for step := 0; len(args) > 0; step++ {
		if step == maxSteps {
			return Job{}, fmt.Errorf("cannot run %q: more than %d scripts and wrappers in a row", j.Program, maxSteps)
		}
		path, err := j.lookUp(args[0])
		if err != nil {
			return Job{}, fmt.Errorf("cannot run %q%s: %w", args[0], neededBy, err)
		}
		if step == 0 {
			j.Program, neededBy = path, fmt.Sprintf(", which %q needs", args[0])
		}
		args = j.follow(j.Host.Abs(path), args[1:])
	}
	return j, nil
}

// follow returns the command that a program will run in its turn, or nil.
func (j *Job) follow(path string, args []string) []string {
	name := strings.TrimSuffix(filepath.Base(path), ".exe")
	switch {
	case isPython(name):
		j.Python = path
		j.applyPythonFlags(args)
		return nil
	case name == "env":
		return j.applyEnv(args)
	case j.findLauncher(name, args):
		return nil
	case slices.Contains(known().Transparent, name):
		// Their options differ, but no option's value is a program.
		if i := slices.IndexFunc(args, func(arg string) bool { _, err := j.lookUp(arg); return err == nil }); i >= 0 {
			return args[i:]
		}
		return nil
	}
	if interpreter := j.interpreterOf(path); interpreter != nil {
		return slices.Concat(interpreter, []string{path}, args)
	}
	return nil
}

func (j *Job) findLauncher(name string, args []string) bool {
	for i, launcher := range slices.Concat(known().OtherMachine, known().OtherPython) {
		if program, subcommand, _ := strings.Cut(launcher, " "); program == name && (subcommand == "" || slices.Contains(args, subcommand)) {
			j.Launcher, j.Elsewhere = launcher, i < len(known().OtherMachine)
			return true
		}
	}
	return false
}

// lookUp finds a program as a shell does. Unlike Host.LookPath it honours relative folders, since the user asked to run it.
func (j *Job) lookUp(name string) (string, error) {
	if name == "" {
		return "", errNotFound
	}
	if filepath.Base(name) != name {
		return j.runnable(name)
	}
	folders := j.Host.List("PATH")
	if _, set := j.Host.Vars["PATH"]; !set {
		folders = filepath.SplitList(defaultPath)
	}
	var failure error = errNotFound
	for _, folder := range folders {
		path := j.Host.Abs(filepath.Join(folder, name))
		found, err := j.runnable(path)
		if err == nil {
			return found, nil
		}
		if j.Host.IsFile(path) {
			failure = err
		}
	}
	return "", failure
}

// runnable returns the path as it was typed, which a script sees as $0, with the extension that Windows adds.
func (j *Job) runnable(path string) (string, error) {
	absolute := j.Host.Abs(path)
	found, err := exec.LookPath(absolute)
	if err == nil {
		return path + strings.TrimPrefix(found, absolute), nil
	}
	if errors.Is(err, exec.ErrNotFound) {
		return "", errNotFound
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err) // the caller names the path
	}
	return "", err
}

// isPython tells python3.12 and python3.13t from python3-config.
func isPython(name string) bool {
	name = strings.TrimPrefix(strings.ToLower(name), "platform-")
	for _, stem := range []string{"python", "pypy"} {
		if rest, ok := strings.CutPrefix(name, stem); ok {
			return strings.Trim(strings.TrimLeft(rest, "0123456789."), "dmtw") == ""
		}
	}
	return false
}

// applyPythonFlags turns the flags that change sys.path into the variables that do the same.
func (j *Job) applyPythonFlags(args []string) {
	for i := 0; i < len(args) && len(args[i]) > 1 && args[i][0] == '-' && args[i][1] != '-'; i++ {
		flags := args[i][1:]
		valued := strings.IndexAny(flags, "cmWX")
		switches := flags
		if valued >= 0 {
			switches = flags[:valued]
		}
		if strings.ContainsAny(switches, "EI") {
			maps.DeleteFunc(j.Host.Vars, func(name, _ string) bool { return name == "PYTHONPATH" || name == "PYTHONHOME" })
		}
		if strings.ContainsAny(switches, "sI") {
			j.Host.Vars["PYTHONNOUSERSITE"] = "1"
		}
		switch {
		case valued < 0:
		case flags[valued] == 'c' || flags[valued] == 'm':
			return
		case valued == len(flags)-1:
			i++
		}
	}
}
