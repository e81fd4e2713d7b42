package cmdline

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func notebookOf(cells ...string) string {
	list := []any{map[string]any{"cell_type": "markdown", "source": "import prose"}}
	for _, cell := range cells {
		tag, code, tagged := strings.Cut(cell, "::")
		if !tagged {
			code = cell
		}
		list = append(list, map[string]any{
			"cell_type": "code", "source": strings.SplitAfter(code, "\n"), "metadata": map[string]any{"tags": []string{tag}},
		})
	}
	text, _ := json.Marshal(map[string]any{"cells": list})
	return string(text)
}

func TestNotebook(t *testing.T) {
	for _, c := range []struct{ cell, code, cut string }{
		{"x = '''\n%pip\n!a'''", "x = '''\n%pip\n!a'''\n", ""},
		{"%matplotlib inline\nif a:\n  !nvidia-smi\na?", "pass\nif a:\n  pass\npass\n", ""},
		{"%%time\n%time x = 1\ny = !ls", "\nx = 1\ny = input()\n", ""},
		{"%%html\n<b>", "\n\n", ""},
		{"raises-exception::import absent", "\n", ""},
		{"parameters::lr = 1", "lr = 1\nlr = input()\n", ""},
		{"import a\n%pip install b\nimport b", "import a\n", `cell 2: "%pip install"`},
		{"!pip install b", "\n", `"!pip install"`},
		{"!echo a > b.py", "\n", `"!echo a"`},
		{"%cd ..", "\n", `"%cd .."`},
		{"%%writefile b.py\nimport c", "\n", "%%writefile"},
		{"pip install b", "", "not plain Python"},
	} {
		if c.cut == "" {
			c.code += "import last\n"
		}
		got, err := ReadNotebook(notebookOf(c.cell, "import last"), []string{"lr"})
		if err != nil || got.Code != c.code || (got.Cut == nil) != (c.cut == "") || !strings.Contains(fmt.Sprint(got.Cut), c.cut) {
			t.Errorf("%q: got %q, %v, %v; want %q, %s", c.cell, got.Code, got.Cut, err, c.code, c.cut)
		}
	}
}

func FuzzNotebook(f *testing.F) {
	f.Add("%%time\nx = !ls\n  %time a?\n!pip install b")
	f.Fuzz(func(t *testing.T, cell string) {
		if got, err := ReadNotebook(notebookOf(cell), nil); err != nil || !isPythonCode(got.Code) {
			t.Errorf("got %q, %v", got.Code, err)
		}
	})
}
