package script

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/text"
)

// commonPrograms tells a script with no shebang from prose, which a shell would parse just as well.
const commonPrograms = `pip mim python py uv poetry pdm pipenv conda mamba micromamba virtualenv pyenv apt apt-get yum dnf module ml
	docker podman nvidia-docker apptainer singularity sudo env time srun sbatch torchrun accelerate deepspeed nvidia-smi nvcc
	cd pushd popd source . : [ test true false set unset eval exec exit return command echo printf bash sh git wget curl tar unzip
	mkdir rm cp mv ln ls cat chmod chown touch sed grep tee make cmake ldconfig add-apt-repository update-alternatives dpkg`

// ErrNothingInstalled is matched by the error for a script that says nothing of its environment.
var ErrNothingInstalled = errors.New("the script installs no package, loads no module and runs no known image")

// ReadScript reads a shell script, or a text that is nothing but commands. For any other it returns document.ErrOtherFormat.
func ReadScript(in *Input, source string) (env.Environment, error) {
	declared := hasShebang(source)
	switch {
	case len(source) > MaxSize && declared:
		return env.Environment{}, in.TooLarge()
	case len(source) > MaxSize:
		return env.Environment{}, document.ErrOtherFormat
	}
	source = AlignHeredocs(source)
	if !declared {
		source = withoutPrompts(source)
	}
	script := Script{source, LineFinder(source, 1)}
	if !declared {
		if file, err := in.parse(script); err != nil || !isAllCommands(file) {
			return env.Environment{}, document.ErrOtherFormat
		}
	}
	s := NewSystem(in)
	s.Copy(".", ".")
	switch err := s.Run(script); {
	case err != nil:
		return env.Environment{}, err
	case s.understood:
		return s.Facts(), nil
	case declared:
		return env.Environment{}, fmt.Errorf("%s: %w", in.Name, ErrNothingInstalled)
	}
	return env.Environment{}, document.ErrOtherFormat
}

func hasShebang(source string) bool {
	line, _, _ := strings.Cut(strings.TrimLeft(source, " \n"), "\n")
	return strings.HasPrefix(line, "#!") && slices.ContainsFunc(strings.Fields(line[2:]), func(field string) bool {
		return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh"}, path.Base(field))
	})
}

// withoutPrompts drops the prompts of a terminal and the marks of a notebook.
func withoutPrompts(source string) string {
	var out strings.Builder
	for line := range strings.Lines(source) {
		bare := strings.TrimLeft(line, " ")
		indentation := line[:len(line)-len(bare)]
		if bare = strings.TrimPrefix(bare, text.Prompt); strings.HasPrefix(bare, "%%") {
			bare = "\n"
		}
		out.WriteString(indentation + strings.TrimLeft(bare, "!%"))
	}
	return protectComparisons(out.String())
}

func isAllCommands(file *syntax.File) bool {
	known, all := map[string]bool{}, true
	for name := range strings.FieldsSeq(commonPrograms) {
		known[name] = true
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				known[node.Name.Value] = true
			}
		case *syntax.CmdSubst:
			return false
		case *syntax.CallExpr:
			if len(node.Args) == 0 {
				// To a shell, the pin name==1.2 is an assignment.
				all = all && (len(node.Assigns) == 0 || node.Assigns[0].Value == nil || !strings.HasPrefix(node.Assigns[0].Value.Lit(), "="))
				break
			}
			head := node.Args[0].Lit()
			name, _ := program(head)
			isLabel := len(node.Args) > 1 && (version.IsListed(node.Args[1].Lit()) || node.Args[1].Lit() == "version")
			all = all && !isLabel && (known[name] || known[head] || head == "" || strings.HasPrefix(head, "./"))
		}
		return all
	})
	return all
}

// LineFinder returns the function that gives the line of an offset in a text that starts at line first.
func LineFinder(source string, first int) func(offset int) int {
	var ends []int
	for i, c := range []byte(strings.TrimSuffix(source, "\n")) {
		if c == '\n' {
			ends = append(ends, i)
		}
	}
	return func(offset int) int { return first + sort.SearchInts(ends, offset) }
}

// AlignHeredocs unindents the last line of each <<- heredoc, since cleaning has turned its tabs into spaces.
func AlignHeredocs(source string) string {
	if !strings.Contains(source, "<<-") {
		return source
	}
	var out strings.Builder
	var end string
	for line := range strings.Lines(source) {
		if end != "" && strings.TrimSpace(line) == end {
			line, end = end+"\n", ""
		} else if _, rest, opens := strings.Cut(line, "<<-"); opens && end == "" {
			end, _ = pkgspec.CutName(strings.TrimLeft(rest, ` "'\`))
		}
		out.WriteString(line)
	}
	return out.String()
}
