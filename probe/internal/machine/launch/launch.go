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
	"envcheck/probe/env"
	"envcheck/probe/internal/cmdline"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/pyimports"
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
	// Runs is what Python is told to run. Where it is nil, Gaps says why.
	Runs *pyimports.Program
	Gaps []string
	// Missing is set where the command names a program that is not there.
	Missing *env.ImportFault

	first []string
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
	j := newJob(h)
	err := j.start(args)
	return j, err
}

func newJob(h *host.Host) Job {
	own := *h
	own.Vars = maps.Clone(h.Vars)
	return Job{Host: &own}
}

func (j *Job) start(args []string) error {
	neededBy := ""
	for step := 0; len(args) > 0; step++ {
		if step == maxSteps {
			return fmt.Errorf("cannot run %q: more than %d scripts and wrappers in a row", j.Program, maxSteps)
		}
		path, err := j.lookUp(args[0])
		if err != nil {
			return fmt.Errorf("cannot run %q%s: %w", args[0], neededBy, err)
		}
		if step == 0 {
			j.Program, neededBy = path, fmt.Sprintf(", which %q needs", args[0])
		}
		args = j.follow(j.Host.Abs(path), args[1:])
	}
	return nil
}

// follow returns the command that a program will run in its turn, or nil.
func (j *Job) follow(path string, args []string) []string {
	name := strings.TrimSuffix(filepath.Base(path), ".exe")
	switch {
	case cmdline.IsPython(name):
		j.Python = path
		j.runPython(args)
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
	for _, folder := range slices.Concat(j.first, folders) {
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
	if !j.Host.Runs { // the system knows nothing of an image's files
		info, err := j.Host.FS.Stat(absolute)
		if err != nil {
			return "", errNotFound
		} else if !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			return "", fs.ErrPermission
		}
		return path, nil
	}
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

// Read is Find for a line of shell that will not be run here. first names folders to search before PATH: those of
// a Python that was named. It fails only for a line that no shell would take.
func Read(h *host.Host, line string, first []string) (Job, error) {
	j := newJob(h)
	j.first = first
	args := j.applyEnv(j.split(line))
	if err := j.start(args); errors.Is(err, fs.ErrNotExist) {
		j.Missing, j.Gaps = &env.ImportFault{Kind: env.MissingScript, Module: args[0], Error: err.Error()}, []string{err.Error()}
	}
	return j, nil
}

func (j *Job) runPython(args []string) {
	p := cmdline.ReadPython(args)
	if p.Has("EI") {
		maps.DeleteFunc(j.Host.Vars, func(name, _ string) bool { return strings.HasPrefix(name, "PYTHON") })
	}
	if p.Has("sI") {
		j.Host.Vars["PYTHONNOUSERSITE"] = "1"
	}
	if p.Script+p.Module+p.Code != "" {
		j.Runs = &pyimports.Program{
			Script: p.Script, Module: p.Module, Code: p.Code, CodeName: "<string>", SafePath: p.Has("IP") || j.Host.Vars["PYTHONSAFEPATH"] != "",
		}
	}
}
