package python

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"envcheck/internal/version"
)

// pyenvRoot returns the root of the pyenv that program is a shim of.
func (p *prober) pyenvRoot(program string) (string, bool) {
	shims := filepath.Dir(program)
	root := filepath.Dir(shims)
	return root, filepath.Base(shims) == "shims" && p.IsDir(filepath.Join(root, "versions"))
}

// pyenvProgram returns the program that a shim would start.
func (p *prober) pyenvProgram(root, program string) (string, error) {
	for _, name := range p.pyenvSelection(root) {
		if name == "system" {
			if path := p.behindShims(program); path != "" {
				return path, nil
			}
			continue
		}
		prefix := p.pyenvPrefix(filepath.Join(root, "versions"), name)
		if prefix == "" {
			return "", fmt.Errorf("pyenv selects the version %q, which is not installed", name)
		}
		if path := filepath.Join(prefix, "bin", program); p.IsFile(path) {
			return path, nil
		}
	}
	// A shim exists if any version has the program, so the system may have it under the other name only.
	if path := cmp.Or(p.behindShims(program), p.behindShims("python3")); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("no version that pyenv selects has %s", program)
}

// pyenvSelection returns the names of the selected versions, the preferred one first.
func (p *prober) pyenvSelection(root string) []string {
	if selected := p.Vars["PYENV_VERSION"]; selected != "" {
		return strings.Split(selected, ":")
	}
	for dir := p.Abs(p.Vars["PYENV_DIR"]); ; dir = filepath.Dir(dir) {
		if content, err := p.text(filepath.Join(dir, ".python-version")); err == nil {
			return firstWords(content)
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	content, _ := p.text(filepath.Join(root, "version")) // without it, pyenv uses the system's Python
	return firstWords(content)
}

func firstWords(content string) []string {
	var words []string
	for line := range strings.Lines(content) {
		if fields := strings.Fields(line); len(fields) > 0 && !strings.HasPrefix(fields[0], "#") {
			words = append(words, fields[0])
		}
	}
	return words
}

// pyenvPrefix returns the folder of a version, or "". A partial version stands for its newest installed release.
func (p *prober) pyenvPrefix(versions, name string) string {
	if !filepath.IsLocal(name) {
		return ""
	}
	bare := strings.TrimPrefix(name, "python-")
	for _, exact := range []string{name, bare} {
		if dir := filepath.Join(versions, exact); p.IsDir(dir) {
			return dir
		}
	}
	entries, _ := p.FS.ReadDir(versions)
	partial, freeThreaded := strings.CutSuffix(bare, "t")
	var newest, prefix string
	for _, entry := range entries {
		release, isFreeThreaded := strings.CutSuffix(entry.Name(), "t")
		rest, ok := strings.CutPrefix(release, partial+".")
		if ok && isFreeThreaded == freeThreaded && version.Numeric(rest) == rest && version.ComparePEP440(rest, newest) > 0 {
			newest, prefix = rest, filepath.Join(versions, entry.Name())
		}
	}
	return prefix
}

// behindShims returns the first program of that name on PATH that is no shim, or "".
func (p *prober) behindShims(program string) string {
	for _, dir := range p.List("PATH") {
		if path := filepath.Join(dir, program); filepath.IsAbs(dir) && filepath.Base(dir) != "shims" && p.IsFile(path) {
			return path
		}
	}
	return ""
}
