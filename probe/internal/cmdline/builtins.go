package cmdline

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (s *shell) call(c *syntax.CallExpr, stdin string) bool {
	args := s.fields(c.Args...)
	if len(args) == 0 {
		for _, a := range c.Assigns {
			s.assign(a, false)
		}
		return true
	}
	if args[0] == "exec" && len(args) > 1 {
		args = args[1:]
		defer func() { s.ended = s.ended || !s.doubt }()
	}
	name := args[0]
	switch {
	case s.functions[name]:
		s.stop("the shell function %s may change what the job finds", Show(name))
	case s.builtin(name, args[1:]):
		return true
	case s.output != nil:
		s.output.WriteString(s.printed(name, args[1:]) + "\n")
		return true
	case name == "tee":
		s.write(slices.DeleteFunc(args[1:], isOption))
	case known().Quiet.Has(name), name == "env" && len(args) == 1:
		return true
	case known().Queries.Has(name), name == "command" && slices.Contains(args, "-v"):
	case known().Opaque.Has(name), isOption(name):
		s.stop("%s may change what the job finds", showCommand(args))
	default:
		own := s.subshell()
		for _, a := range c.Assigns {
			own.assign(a, true)
		}
		own.start(args, stdin)
	}
	return false
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

// start notes a command that does more than set things up. Only tidying may follow it.
func (s *shell) start(args []string, stdin string) {
	switch {
	case s.job != nil && (known().Tidying.Has(args[0]) || args[len(args)-1] == "deactivate"):
	case s.job != nil:
		s.gap = cmp.Or(s.gap, fmt.Errorf("%s%s runs first, and may change what the job finds", s.jobAt, showCommand(s.job.Args)))
	case s.doubt:
		s.stop("%s runs under a condition or in a loop, which is not followed", showCommand(args))
	default:
		c := Command{Args: args, Dir: s.dir, Vars: map[string]string{}, Stdin: stdin, Limits: s.limits}
		for name, v := range s.vars {
			switch {
			case !v.Exported || !v.Set:
			case Known(v.Str):
				c.Vars[name] = v.Str
			default:
				c.Unsettled = append(c.Unsettled, name)
			}
		}
		if slices.Sort(c.Unsettled); s.visit != nil {
			s.visit(c, s.line)
		} else {
			s.job, s.jobAt = &c, s.where()
		}
	}
}

// showCommand leaves out the options, which may hold secrets.
func showCommand(args []string) string {
	if len(args) > 1 && !isOption(args[1]) && !strings.ContainsAny(args[1], "=:") {
		return Show(args[:2]...)
	}
	return Show(args[0])
}

// builtin does what a command of the shell's own would, and reports whether it is one.
func (s *shell) builtin(name string, args []string) bool {
	switch name {
	case "exec":
	case "ulimit":
		s.ulimit(args)
	case "exit":
		if s.ended = !s.doubt; s.output != nil {
			s.output.WriteString(Unknown)
		}
	case "cd":
		s.changeFolder(slices.DeleteFunc(args, func(arg string) bool { return arg == "--" }))
	case "source", ".":
		s.source(args)
	case "set":
		s.setOptions(args)
	case "shift":
		count, err := strconv.Atoi(cmp.Or(strings.Join(args, " "), "1"))
		if s.doubt || err != nil || count < 0 {
			s.args = []string{Unknown}
		} else if count <= len(s.args) && Known(s.args[:count]...) {
			s.args = s.args[count:]
		}
	case "unset":
		for _, name := range slices.DeleteFunc(args, isOption) {
			s.unset(name)
		}
	default:
		return false
	}
	return true
}

func (s *shell) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.dir, path)
}

func (s *shell) changeFolder(args []string) {
	switch {
	case s.job != nil:
	case s.doubt || len(args) != 1 || !Known(args...) || isOption(args[0]):
		s.stop("the folder that cd leads to is not known")
	case !s.files.IsDir(s.abs(args[0])):
		s.stop("cd leads to %s, which is not a folder here", Show(args[0]))
	default:
		s.dir = s.abs(args[0])
	}
}

func (s *shell) source(args []string) {
	if len(args) != 1 || !Known(args...) {
		s.stop("%s may change what the job finds", showCommand(append([]string{"source"}, args...)))
		return
	}
	path := s.abs(args[0])
	bin := filepath.Dir(path)
	if prefix := filepath.Dir(bin); filepath.Base(path) == "activate" && s.files.IsFile(path) && s.files.IsFile(filepath.Join(prefix, "pyvenv.cfg")) {
		s.set("VIRTUAL_ENV", variable(prefix, true))
		s.set("PATH", variable(bin+string(filepath.ListSeparator)+s.vars["PATH"].Str, true))
		s.unset("PYTHONHOME")
		return
	}
	if script, err := s.files.Text(path, maxScript); err != nil || s.read(args[0], script) != nil {
		s.stop("%s cannot be read, and may change what the job finds", Show("source", args[0]))
	}
}

func (s *shell) setOptions(args []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" || len(arg) < 2 || arg[0] != '-' && arg[0] != '+' {
			s.args = []string{Unknown}
			return
		}
		if strings.HasSuffix(arg, "o") && i+1 < len(args) {
			if i++; args[i] == "allexport" {
				arg += "a"
			}
		}
		if strings.Contains(arg, "a") {
			s.exportsAll = arg[0] == '-'
		}
	}
}

// printed returns what a command in a substitution prints.
func (s *shell) printed(name string, args []string) string {
	if name == "readlink" && len(args) > 0 && args[0] == "-f" {
		name, args = "realpath", args[1:]
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	switch {
	case s.doubt || !Known(args...) || slices.ContainsFunc(args, isOption):
	case name == "pwd":
		return s.dir
	case name == "echo":
		return strings.Join(args, " ")
	case len(args) != 1:
	case name == "dirname": // unlike filepath.Dir, it leaves .. alone
		folder, _ := filepath.Split(strings.TrimRight(args[0], "/"))
		if folder == "" && !filepath.IsAbs(args[0]) {
			return "."
		}
		return cmp.Or(strings.TrimRight(folder, "/"), "/")
	case name == "basename":
		return filepath.Base(args[0])
	case name == "realpath":
		if resolved, err := s.files.Resolve(s.abs(args[0])); err == nil {
			return resolved
		}
	}
	return Unknown
}
