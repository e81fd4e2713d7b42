package tables

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"envcheck/data"
	"envcheck/internal/charset"
	"envcheck/internal/dataset"
	"envcheck/internal/nesting"
)

// maxSiteFile is many times the size of the whole embedded matrix.
const maxSiteFile = 1 << 20

// maxNesting keeps the decoder, whose time and memory grow fast with depth, away from a runaway file.
const maxNesting = 32

// Tables is the embedded matrix with a site's files laid over it. It is safe for concurrent use.
type Tables struct {
	site []*File // the last one given comes first

	mutex    sync.Mutex
	packages map[string]*Package
}

// Load lays files over the embedded matrix; a later file wins over an earlier one.
func Load(sitePaths ...string) (*Tables, error) {
	if runtime.GOMAXPROCS(0) > 1 {
		go decodeAhead()
	}
	t := &Tables{packages: map[string]*Package{}}
	for _, sitePath := range sitePaths {
		file, err := readSiteFile(sitePath)
		if err != nil {
			return nil, err
		}
		t.site = append([]*File{file}, t.site...)
		if err := t.validate(file); err != nil {
			return nil, fmt.Errorf("%s: %w", sitePath, err)
		}
		clear(t.packages)
	}
	return t, nil
}

// decodeAhead starts on the files that nearly every check needs, the slowest first, while the input is being read.
func decodeAhead() {
	usual := packageFiles().covering(matrixFile.decode().UsualPackage)
	for _, file := range append(usual, gpusFile, cudaFile, architecturesFile, driversFile) {
		go file.decode()
	}
}

func readSiteFile(name string) (*File, error) {
	handle, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	defer handle.Close()
	raw, err := io.ReadAll(io.LimitReader(handle, maxSiteFile+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	if len(raw) > maxSiteFile {
		return nil, fmt.Errorf("%s: larger than the limit of 1 MiB for a matrix file", name)
	}
	text, err := charset.Decode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text = strings.NewReplacer("\u00a0", " ", "\r\n", "\n", "\r", "\n").Replace(text)
	if nesting.TOML(text) > maxNesting {
		return nil, fmt.Errorf("%s: nested deeper than the limit of %d levels", name, maxNesting)
	}
	file, err := decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

func decode(text string) (*File, error) {
	file := &File{}
	meta, err := toml.Decode(text, file)
	switch {
	case file.Schema > Schema:
		return nil, fmt.Errorf("schema: %d is newer than this envcheck reads (%d); update envcheck", file.Schema, Schema)
	case err != nil:
		return nil, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	case file.Schema != Schema:
		return nil, fmt.Errorf("schema: a matrix file starts with `schema = %d`", Schema)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return nil, fmt.Errorf("%s: unknown key", unknown[0])
	}
	return file, file.resolveSources()
}

// embeddedFile is decoded on first use, since decoding the whole matrix would take longer than a check.
type embeddedFile struct {
	name   string
	decode func() *File
}

func newEmbeddedFile(name string) *embeddedFile {
	return &embeddedFile{name: name, decode: sync.OnceValue(func() *File {
		file := &File{}
		dataset.Decode(name, file)
		if err := file.resolveSources(); err != nil {
			panic(fmt.Sprintf("data/%s: %v", name, err)) // the tests decode every embedded file
		}
		return file
	})}
}

var (
	matrixFile        = newEmbeddedFile("matrix.toml")
	architecturesFile = newEmbeddedFile("architectures.toml")
	gpusFile          = newEmbeddedFile("gpus.toml")
	cloudFile         = newEmbeddedFile("cloud.toml")
	cudaFile          = newEmbeddedFile("cuda.toml")
	driversFile       = newEmbeddedFile("drivers.toml")
)

// packageIndex finds the files of data/packages by the names on their `covers` line, without decoding them.
type packageIndex struct {
	all      []*embeddedFile
	byName   map[string][]*embeddedFile
	byPrefix []prefixEntry
}

type prefixEntry struct {
	prefix string
	file   *embeddedFile
}

var packageFiles = sync.OnceValue(func() *packageIndex {
	index := &packageIndex{byName: map[string][]*embeddedFile{}}
	entries, _ := fs.ReadDir(data.Files, "packages")
	for _, entry := range entries {
		file := newEmbeddedFile(path.Join("packages", entry.Name()))
		index.all = append(index.all, file)
		for _, name := range coversOf(file.name).List() {
			if prefix, isPrefix := strings.CutSuffix(name, "*"); isPrefix {
				index.byPrefix = append(index.byPrefix, prefixEntry{prefix, file})
			} else {
				index.byName[name] = append(index.byName[name], file)
			}
		}
	}
	return index
})

func coversOf(name string) Words {
	raw, _ := data.Files.ReadFile(name)
	_, rest, _ := bytes.Cut(raw, []byte("\ncovers = \""))
	covers, _, _ := bytes.Cut(rest, []byte(`"`))
	return Words(covers)
}

// covering returns the files that may speak of a distribution, a site's first.
func (t *Tables) covering(name string) []*File {
	files := t.site[:len(t.site):len(t.site)]
	for _, file := range packageFiles().covering(name) {
		files = append(files, file.decode())
	}
	return files
}

func (index *packageIndex) covering(name string) []*embeddedFile {
	files := slices.Clip(index.byName[name])
	for _, entry := range index.byPrefix {
		if strings.HasPrefix(name, entry.prefix) {
			files = append(files, entry.file)
		}
	}
	return files
}
