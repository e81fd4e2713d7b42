package pyimports

import (
	"path"
	"strings"

	"envcheck/probe/internal/pysyntax"
)

// loadCompiled imports a compiled module: it is given to the model of the loader, and makes imports of its own.
func (r *reader) loadCompiled(m *module) {
	if r.py.Extensions != nil {
		r.py.Extensions.Import(m.place.path)
	}
	if refused, found := r.unloadable[m.place.path]; found {
		class, message, _ := strings.Cut(refused.Error, ": ")
		if r.exceptionClass(class) == nil {
			class = "ImportError"
		}
		refused.Module = m.name
		r.raise(r.blame(r.exception(class, message), refused, "imports "+m.name))
		return
	}
	// Many packages ship the Cython source beside the module.
	folder := path.Dir(m.place.path)
	if _, leaf := cutLeaf(m.name); r.files.hasFile(folder, leaf+".pyx") {
		file := &source{path: folder + "/" + leaf + ".pyx"}
		_ = r.files.scan(file.path, func(text []byte) { file.text = cythonImports(string(text)) }) // without it, less is known
		if file.tree, file.err = pysyntax.Parse(file.text); file.err == nil && file.text != nil {
			m.file = file
			r.run(m)
		}
	}
}

// cythonImports blanks all lines but those of the imports that have no condition.
func cythonImports(text string) []byte {
	var kept []byte
	quoted, continued := false, false
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, "#")
		imported, starts := strings.CutPrefix(code, "import ")
		if from, ok := strings.CutPrefix(code, "from "); ok {
			imported, _, starts = strings.Cut(from, " import ")
		}
		if continued || starts && !quoted && !strings.HasPrefix(imported, "cython") {
			kept = append(kept, strings.TrimSuffix(line, "\n")...)
			continued = (continued || strings.Contains(code, "(")) && !strings.Contains(code, ")")
		}
		kept = append(kept, '\n')
		quoted = quoted != ((strings.Count(line, `"""`)+strings.Count(line, "'''"))%2 == 1)
	}
	return kept
}
