package python

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// piece is a few files, and the lines that use them. In testdata, "== NAME" starts one, and a txtar archive follows:
//
//   - The file "use" holds the lines. Other files lie under site, work (the job's), extra (PYTHONPATH) or src.
//   - «a|b» is a or b, in a name or a text. Choices nest. Python, not the piece, says which of them fail.
//   - A file with a name in capitals is a word, chosen once for the piece.
//   - PKG is a name that no other piece has, and ROOT is the tree's folder.
//   - A line BODY makes the piece a wrapper, and stands for another piece's lines.
//   - "== unsettled NAME" is a piece whose outcome reading need not tell.
type piece struct {
	name      string
	unsettled bool
	files     []txtar.File
}

type grammar struct{ leaves, wrappers []piece }

var bodyLine = regexp.MustCompile(`(?m)^ *BODY\n`)

func readGrammar(t *testing.T) (g grammar) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range strings.Split(string(text), "\n== ")[1:] {
			archive := txtar.Parse([]byte(section))
			p := piece{files: archive.Files}
			p.name, p.unsettled = strings.CutPrefix(strings.TrimSpace(string(archive.Comment)), "unsettled ")
			if strings.Count(section, "«") != strings.Count(section, "»") {
				t.Fatalf("%s: %s has a choice with one end", path, p.name)
			}
			if bodyLine.MatchString(section) {
				g.wrappers = append(g.wrappers, p)
			} else {
				g.leaves = append(g.leaves, p)
			}
		}
	}
	if len(g.leaves) == 0 || len(g.wrappers) == 0 {
		t.Fatal("testdata lacks pieces")
	}
	return g
}

// tree is a job and its packages.
type tree struct {
	seed      int
	pieces    []string
	unsettled bool
	args      []string
	files     map[string]string
	dice      *rand.Rand
}

// grow makes a seed's tree. Seeds take the leaves in turn, so that a few hundred cover them all.
func (g grammar) grow(seed int) *tree {
	t := &tree{seed: seed, files: map[string]string{}, dice: rand.New(rand.NewPCG(uint64(seed), 0))}
	job := t.nest(g, g.leaves[seed%len(g.leaves)])
	if t.dice.IntN(8) == 0 {
		job += t.nest(g, g.leaves[t.dice.IntN(len(g.leaves))])
	}
	t.files["work/job.py"] = job
	t.args = strings.Split(t.choose("«job.py|job.py|./job.py|-m,job|-c,import job»"), ",")
	return t
}

// nest adds a leaf inside up to three wrappers, and returns the outermost lines.
func (t *tree) nest(g grammar, leaf piece) string {
	lines := t.add(leaf, "")
	for range []int{0, 0, 0, 1, 1, 1, 2, 3}[t.dice.IntN(8)] {
		lines = t.add(g.wrappers[t.dice.IntN(len(g.wrappers))], lines)
	}
	return lines
}

func (t *tree) add(p piece, body string) (use string) {
	words := []string{"PKG-INFO", "PKG-INFO", "PKG", fmt.Sprintf("pkg%c", 'a'+len(t.pieces))}
	t.pieces, t.unsettled = append(t.pieces, p.name), t.unsettled || p.unsettled
	isWord := func(f txtar.File) bool { return !strings.Contains(f.Name, "/") && f.Name != "use" }
	fill := func(text string) string { return strings.NewReplacer(words...).Replace(t.choose(text)) }
	for _, f := range p.files {
		if isWord(f) {
			words = append(words, f.Name, strings.TrimSpace(fill(string(f.Data))))
		}
	}
	for _, f := range p.files {
		if isWord(f) {
			continue
		}
		text := strings.TrimRight(fill(string(f.Data)), "\n") + "\n"
		text = bodyLine.ReplaceAllStringFunc(text, func(line string) string { return indent(body, strings.TrimSuffix(line, "BODY\n")) })
		if f.Name == "use" {
			use = text
		} else {
			t.files[fill(f.Name)] = text
		}
	}
	return use
}

var innermostChoice = regexp.MustCompile(`«[^«»]*»`)

func (t *tree) choose(text string) string {
	for innermostChoice.MatchString(text) {
		text = innermostChoice.ReplaceAllStringFunc(text, func(choice string) string {
			options := strings.Split(strings.Trim(choice, "«»"), "|")
			return options[t.dice.IntN(len(options))]
		})
	}
	return text
}

func indent(text, margin string) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		indented.WriteString(margin + line)
	}
	return indented.String()
}

// String shows the files.
func (t *tree) String() string {
	var archive txtar.Archive
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(strings.TrimSpace(t.files[name]))})
	}
	return string(txtar.Format(&archive))
}
