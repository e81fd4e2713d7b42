package cmdline

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"envcheck/internal/jsonscan"
	"envcheck/probe/internal/pysyntax"
)

// Notebook is the Python in a Jupyter notebook.
type Notebook struct {
	// Code is the code cells, one after another, with as many lines as they have.
	Code   string
	Kernel string
	// Cut says why Code ends before the notebook does.
	Cut error
}

// source is a cell's text, which is stored whole or as a list of lines.
type source string

func (s *source) UnmarshalJSON(raw []byte) error {
	var lines []string
	if json.Unmarshal(raw, &lines) != nil {
		return json.Unmarshal(raw, (*string)(s))
	}
	*s = source(strings.Join(lines, ""))
	return nil
}

// unknownValue is Python for a value that cannot be told.
const unknownValue = "input()"

// ReadNotebook reads a notebook's file. parameters names the variables that papermill sets.
func ReadNotebook(text string, parameters []string) (Notebook, error) {
	var file struct {
		Cells []struct {
			Type     string `json:"cell_type"`
			Source   source
			Metadata struct{ Tags []string }
		}
		Metadata struct {
			Kernelspec struct{ Name, Language string }
		}
	}
	if err := jsonscan.CheckSize(text); err != nil {
		return Notebook{}, err
	}
	if err := json.Unmarshal([]byte(text), &file); err != nil || file.Cells == nil {
		return Notebook{}, errors.New("not a notebook of format 4")
	}
	kernel := file.Metadata.Kernelspec
	if kernel.Language != "" && !strings.EqualFold(kernel.Language, "python") {
		return Notebook{}, fmt.Errorf("its language is %s, not Python", Show(kernel.Language))
	}
	notebook := Notebook{Kernel: kernel.Name}
	var code strings.Builder
	for i, cell := range file.Cells {
		if cell.Type != "code" {
			continue
		}
		lines, tags := strings.Split(strings.TrimSuffix(string(cell.Source), "\n"), "\n"), cell.Metadata.Tags
		if slices.Contains(tags, "skip-execution") || slices.Contains(tags, "raises-exception") {
			clear(lines)
		}
		python, err := readCell(lines)
		if code.WriteString(python); err != nil {
			notebook.Cut = fmt.Errorf("cell %d: %w", i+1, err)
			break
		}
		for _, name := range parameters {
			if slices.Contains(tags, "parameters") && syntax.ValidName(name) {
				code.WriteString(name + " = " + unknownValue + "\n")
			}
		}
	}
	notebook.Code = code.String()
	return notebook, nil
}

// readCell returns a cell as Python. With an error, that is as much of its start as can be followed.
func readCell(lines []string) (python string, err error) {
	if python = strings.Join(lines, "\n") + "\n"; isPythonCode(python) {
		return python, nil
	}
	for i, line := range lines {
		magic, isCellMagic := strings.CutPrefix(strings.TrimSpace(line), "%%")
		name, _, _ := strings.Cut(magic, " ")
		var ok bool
		switch {
		case !isCellMagic:
			lines[i], ok = withoutMagic(line)
		case known().Notebook.Shown.Has(name):
			return strings.Repeat("\n", len(lines)), nil
		default:
			lines[i], ok = "", known().Notebook.Running.Has(name)
		}
		if !ok {
			lines, err = lines[:i], fmt.Errorf("%s may change what the rest finds", showCommand(strings.Fields(line)))
			break
		}
	}
	if python = strings.Join(lines, "\n") + "\n"; isPythonCode(python) {
		return python, err
	}
	if err == nil {
		err = errors.New("it is not plain Python, so the rest is not followed")
	}
	return "", err
}

// withoutMagic returns a line as Python. It fails for a magic or a shell command that may change what is imported.
func withoutMagic(line string) (string, bool) {
	code := strings.TrimSpace(line)
	indent, blank := line[:len(line)-len(strings.TrimLeft(line, " \t"))], "pass"
	if target, value, ok := strings.Cut(code, "="); ok && syntax.ValidName(strings.TrimSpace(target)) {
		if value = strings.TrimSpace(value); strings.HasPrefix(value, "!") || strings.HasPrefix(value, "%") {
			code, blank = value, target+"= "+unknownValue
		}
	}
	name, rest, _ := strings.Cut(strings.TrimLeft(code, "!% "), " ")
	switch {
	case strings.HasPrefix(code, "!") && !strings.HasPrefix(code, "!="):
		return indent + blank, (known().Quiet.Has(name) || known().Queries.Has(name)) && !strings.ContainsAny(rest, ";&|>`(")
	case strings.HasPrefix(code, "%") && known().Notebook.Running.Has(name) && blank == "pass":
		return indent + rest, true
	case strings.HasPrefix(code, "%") && !strings.HasPrefix(code, "% "):
		return indent + blank, known().Notebook.Quiet.Has(name)
	case strings.HasPrefix(code, "?"), strings.HasSuffix(code, "?") && !strings.ContainsAny(code, " #"):
		return indent + blank, true
	}
	return line, true
}

func isPythonCode(text string) bool {
	_, err := pysyntax.Parse([]byte(text))
	return err == nil
}
