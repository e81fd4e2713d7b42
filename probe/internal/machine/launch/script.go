package launch

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"envcheck/probe/internal/cmdline"
)

// headSize holds a shebang and, after it, a trampoline with the longest path.
const headSize = 8 << 10

// interpreterOf returns the command that a script's first lines name, or nil.
func (j *Job) interpreterOf(path string) []string {
	head, _ := j.Host.ReadHead(path, headSize) // a program may be executable and not readable
	text, isScript := strings.CutPrefix(string(head), "#!")
	if !isScript || runtime.GOOS == "windows" {
		return nil
	}
	line, body, _ := strings.Cut(text, "\n")
	if python := j.trampoline(path, body); len(python) > 0 {
		return python
	}
	// A carriage return stays, since the kernel takes it for a part of the name.
	words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	if len(words) == 0 {
		return nil
	}
	words[0] = j.Host.Abs(words[0])
	if len(words) > 2 && runtime.GOOS == "linux" { // it passes all the rest as one argument
		return []string{words[0], strings.Join(words[1:], " ")}
	}
	return words
}

// trampoline reads the line of sh that pip, uv and conda write where a Python's path does not fit in a shebang.
func (j *Job) trampoline(script, body string) []string {
	line, _, _ := strings.Cut(body, "\n")
	command, opens := strings.CutPrefix(line, "'''exec' ")
	command, _, closes := strings.Cut(command, ` "$0" "$@"`)
	if !opens || !closes {
		return nil
	}
	// A relocatable venv's script asks for its own folder.
	end := strings.LastIndex(command, `)"/`)
	if !strings.HasPrefix(command, `"$(dirname `) || end < 0 {
		return j.split(command)
	}
	words := j.split(command[end+len(`)"/`):])
	resolved, err := j.Host.FS.Resolve(script)
	if err != nil || len(words) == 0 {
		return nil
	}
	words[0] = filepath.Join(filepath.Dir(resolved), words[0])
	return words
}

// split reads quotes and variables, and runs nothing. It returns nil for what it cannot read.
func (j *Job) split(line string) []string {
	words, _ := shell.Fields(line, func(name string) string { return j.Host.Vars[name] })
	return words
}

// envOptions gives the letter for each long option of env that matters.
var envOptions = map[string]string{
	"--ignore-environment": "i", "--unset": "u", "--chdir": "C", "--split-string": "S", "--argv0": "a",
}

// applyEnv does to the job's host what env would do, and returns the command that it would run.
func (j *Job) applyEnv(args []string) []string {
	for splits := 0; len(args) > 0 && strings.HasPrefix(args[0], "-"); {
		letters, value, hasValue := envOption(args[0])
		args = args[1:]
		if strings.Contains(letters, "i") {
			clear(j.Host.Vars)
		}
		if !strings.ContainsAny(letters, valuedEnvOptions) {
			continue
		}
		if !hasValue {
			if len(args) == 0 {
				return nil
			}
			value, args = args[0], args[1:]
		}
		switch letters[len(letters)-1] {
		case 'u':
			delete(j.Host.Vars, value)
		case 'C':
			if !cmdline.Known(value) {
				return nil
			}
			j.Host.Dir = j.Host.Abs(value)
		case 'S':
			words := j.split(value)
			if splits++; words == nil || splits > maxSteps {
				return nil
			}
			args = slices.Concat(words, args)
		}
	}
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		name, value, _ := strings.Cut(args[0], "=")
		if j.Host.Vars[name] = value; !cmdline.Known(args[0]) {
			delete(j.Host.Vars, name)
			j.unsettled = append(j.unsettled, name)
		}
	}
	return args
}

const valuedEnvOptions = "uCSaP"

// envOption returns the letters in one argument, and the value that is joined to the last.
func envOption(arg string) (letters, value string, hasValue bool) {
	if arg == "-" {
		return "i", "", false
	}
	if strings.HasPrefix(arg, "--") {
		name, value, hasValue := strings.Cut(arg, "=")
		return envOptions[name], value, hasValue
	}
	if end := strings.IndexAny(arg, valuedEnvOptions) + 1; end > 0 {
		return arg[1:end], arg[end:], end < len(arg)
	}
	return arg[1:], "", false
}
