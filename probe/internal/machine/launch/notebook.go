package launch

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"envcheck/probe/internal/cmdline"
	"envcheck/probe/internal/machine/pyimports"
)

// maxNotebook allows for the pictures in a notebook's outputs.
const maxNotebook = 64 << 20

// runNotebook follows a notebook that l runs. With none, the notebook is meant for the Python that is checked.
func (j *Job) runNotebook(path string, l *cmdline.Launch) {
	var parameters []string
	folder, kernel := filepath.Dir(j.Host.Abs(path)), ""
	if l != nil {
		for pair := range slices.Chunk(l.Options["--parameters"], 2) {
			parameters = append(parameters, pair[0])
		}
		if kernel = l.Value("--kernel"); l.Name == "papermill" {
			folder = j.Host.Abs(l.Value("--cwd"))
		} else if len(l.Words) > 1 {
			j.gap("of several notebooks, only the first is followed")
		}
	}
	isPath := filepath.Ext(path) == ".ipynb" && !isPattern(path) && !strings.Contains(path, "://")
	if exists := j.Host.IsFile(path); !exists && !isPath || exists && !j.Host.IsDir(folder) {
		j.gap("the notebook %s, or the folder that it runs in, is not known", cmdline.Show(path))
		return
	}
	if j.lacks(path) {
		return
	}
	var notebook cmdline.Notebook
	text, err := files{j.Host}.Text(path, maxNotebook)
	if err == nil {
		notebook, err = cmdline.ReadNotebook(text, parameters)
	}
	switch kernel = cmp.Or(kernel, notebook.Kernel, "python3"); {
	case err != nil:
		j.gap("%s: %v", path, err)
		return
	case l != nil && kernel != "python3" && j.first == nil:
		j.gap("%s runs in the kernel %s, whose Python is not known; --python names it", path, cmdline.Show(kernel))
		return
	case kernel != "python3":
		j.imports = nil // the launcher may be in another environment
	}
	if notebook.Cut != nil {
		j.gap("%s: %v", path, notebook.Cut)
	}
	if notebook.Cut == nil || strings.TrimSpace(notebook.Code) != "" {
		j.Host.Dir = folder
		j.run(pyimports.Program{Code: notebook.Code, CodeName: path})
	}
}
