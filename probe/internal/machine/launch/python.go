package launch

import (
	"path/filepath"
	"slices"
	"strings"

	"envcheck/probe/internal/cmdline"
	"envcheck/probe/internal/machine/pyimports"
)

// runPython notes what an interpreter's arguments tell it to run. It returns the command that a launcher starts in
// place of a Python program, or nil.
func (j *Job) runPython(args []string) []string {
	p := cmdline.ReadPython(args)
	if name := filepath.Base(p.Script); p.Module != "" || filepath.Ext(name) == "" && j.Host.IsFile(p.Script) {
		if launch := cmdline.ReadLaunch(name, p.Module, p.Args); launch != nil {
			return j.runLauncher(launch, p.Module != "") // the interpreter's switches do not reach the job
		}
		if j.Launch == nil {
			j.Ranks = cmdline.ServerRanks(name, p.Module, p.Args, j.setting())
		}
	}
	j.applySwitches(p)
	program := pyimports.Program{Script: p.Script, Module: p.Module, Code: p.Code, Args: p.Args, SafePath: p.Has("IP")}
	if p.Stdin {
		program.Code, program.CodeName = j.stdin, "<stdin>"
	} else if p.Code != "" {
		program.CodeName = "<string>"
	}
	switch {
	case p.Has("S"):
		j.gap("with -S, Python finds only the packages that the program itself adds")
	case p.Stdin && j.stdin == "":
		j.gap("Python reads its program from standard input, which is not known")
	default:
		j.run(program)
	}
	return nil
}

// applySwitches turns an interpreter's switches into the variables that do the same.
func (j *Job) applySwitches(p cmdline.Python) {
	if p.Has("EI") {
		for _, name := range []string{"PYTHONPATH", "PYTHONHOME", "PYTHONSAFEPATH", "PYTHONNOUSERSITE", "PYTHONOPTIMIZE"} {
			delete(j.Host.Vars, name)
		}
	}
	if p.Has("sI") {
		j.Host.Vars["PYTHONNOUSERSITE"] = "1"
	}
	if p.Has("O") {
		j.Host.Vars["PYTHONOPTIMIZE"] = "1"
	}
}

func (j *Job) run(program pyimports.Program) {
	switch what := program.Script + program.Module + program.Code; {
	case what == "":
		j.gap("Python is given nothing to run")
	case !cmdline.Known(what), isPattern(program.Script) && !j.Host.IsFile(program.Script):
		j.gap("what Python runs depends on a value that is not known")
	default:
		program.Imports, program.Unsettled = j.imports, j.unsettled
		j.Runs = &program
	}
}

func isPattern(word string) bool { return strings.ContainsAny(word, "*?[") }

func (j *Job) runLauncher(l *cmdline.Launch, asModule bool) []string {
	j.Launch, j.Ranks = l, l.Ranks(j.setting())
	if l.Doubt != nil {
		j.gap("%v", l.Doubt)
		return nil
	}
	j.imports, j.unsettled = append(j.imports, l.Imports), slices.Concat(j.unsettled, l.Sets.List())
	if l.Has(l.AddsFolder.List()...) || l.Name == "accelerate" && j.configuresDeepSpeed(l) || l.Has("--run-path") && asModule {
		j.Host.Vars["PYTHONPATH"] = strings.Join(append(j.Host.List("PYTHONPATH"), j.Host.Dir), string(filepath.ListSeparator))
	}
	switch target, other := l.Words[0], j.Host.Vars["PYTHON_EXEC"]; {
	case l.Notebook:
		j.runNotebook(target, l)
	case l.Has("--run-path"):
		j.run(pyimports.Program{Script: target, SafePath: true})
	case l.Has("--no-python"):
		return l.Words
	case l.Name == "torchrun" && other != "":
		j.gap("PYTHON_EXEC gives the job another Python than torchrun's")
	case l.Has("--module"):
		j.run(pyimports.Program{Module: target})
	default:
		j.run(pyimports.Program{Script: target})
	}
	return nil
}

// configuresDeepSpeed reports whether accelerate's file of settings stands for --use_deepspeed.
func (j *Job) configuresDeepSpeed(l *cmdline.Launch) bool {
	file := l.AccelerateFile(j.Host.Vars)
	settings, _ := j.Host.ReadHead(file, headSize) // there need be none
	return !cmdline.Known(file) || strings.Contains(string(settings), "DEEPSPEED")
}
