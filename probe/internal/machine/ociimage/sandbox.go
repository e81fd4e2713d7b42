package ociimage

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"envcheck/probe/internal/host"
)

const (
	sandboxScripts = "/.singularity.d/env"
	maxScript      = 128 << 10
	maxValue       = 32 << 10
	maxExpansions  = 64
)

// readSandboxVariables applies the unconditional assignments and activations in Apptainer's start-up scripts.
// It returns a remark for each script that it could not read.
func readSandboxVariables(h *host.Host) (remarks []string) {
	scripts, _ := h.FS.ReadDir(sandboxScripts) // only a sandbox has them
	for _, script := range scripts {
		name := path.Join(sandboxScripts, script.Name())
		if path.Ext(name) != ".sh" {
			continue
		}
		source, readErr := h.ReadHead(name, maxScript)
		parsed, err := syntax.NewParser().Parse(bytes.NewReader(source), name)
		if readErr != nil || err != nil || len(source) == maxScript {
			remarks = append(remarks, "The variables in "+name+" could not be read.")
			continue
		}
		for _, statement := range parsed.Stmts {
			applyCommand(h, statement.Cmd)
		}
	}
	return remarks
}

func applyCommand(h *host.Host, command syntax.Command) {
	var assignments []*syntax.Assign
	switch c := command.(type) {
	case *syntax.DeclClause:
		assignments = c.Args
	case *syntax.BinaryCmd:
		if c.Op == syntax.AndStmt && isActivation(c.X.Cmd) {
			applyCommand(h, c.X.Cmd)
			applyCommand(h, c.Y.Cmd)
		}
	case *syntax.CallExpr:
		if len(c.Args) == 0 {
			assignments = c.Assigns
		} else if isActivation(c) {
			activate(h, c.Args)
		}
	}
	for _, a := range assignments {
		if a.Name == nil || a.Naked {
			continue
		}
		if value, ok := literal(h, a.Value); ok {
			if a.Append {
				value = h.Vars[a.Name.Value] + value
			}
			h.Vars[a.Name.Value] = value
		}
	}
}

func isActivation(command syntax.Command) bool {
	call, ok := command.(*syntax.CallExpr)
	if !ok || len(call.Args) < 2 {
		return false
	}
	return call.Args[0].Lit() == "." || call.Args[0].Lit() == "source" || call.Args[1].Lit() == "activate"
}

// activate puts first on PATH the environment of ". PREFIX/bin/activate [NAME]" or "conda activate NAME".
func activate(h *host.Host, args []*syntax.Word) {
	script, _ := literal(h, args[1])
	if path.Base(script) != "activate" {
		return
	}
	prefixes := []string{path.Dir(path.Dir(script))}
	if len(args) > 2 {
		name, _ := literal(h, args[2])
		bases := slices.Concat(prefixes, pythons().Usual)
		prefixes = []string{name}
		for _, base := range bases {
			prefixes = append(prefixes, path.Join(base, "envs", name))
		}
	}
	for _, prefix := range prefixes {
		if path.IsAbs(prefix) && h.IsDir(prefix+"/bin") {
			h.Vars["PATH"] = prefix + "/bin:" + h.Vars["PATH"]
			return
		}
	}
}

// literal returns a word's value, unless that would take running a command or looking up a user of this machine.
func literal(h *host.Host, word *syntax.Word) (string, bool) {
	if word == nil {
		return "", true
	}
	plain, expansions := true, 0
	syntax.Walk(word, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			plain = false
		case *syntax.ParamExp:
			expansions++
			plain = plain && n.Repl == nil
		case *syntax.Lit:
			plain = plain && (!strings.HasPrefix(n.Value, "~") || strings.HasPrefix(n.Value, "~/"))
		}
		return plain
	})
	if !plain || expansions > maxExpansions {
		return "", false
	}
	value, err := expand.Literal(&expand.Config{Env: expand.FuncEnviron(func(name string) string { return h.Vars[name] })}, word)
	return value, err == nil && len(value) <= maxValue
}
