package probe

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"envcheck/probe/env"
	"envcheck/probe/internal/binfmt/elfile"
	"envcheck/probe/internal/binfmt/fatbin"
	"envcheck/probe/internal/facts"
	"envcheck/probe/internal/input/wheel"
)

// binaryFormat is a format that is read in place, whatever its size.
type binaryFormat struct {
	name, magic string
	read        func(name string, r io.ReaderAt, size int64) (env.Environment, error)
}

var binaryFormats = []binaryFormat{
	{"ELF file", elfile.Magic, readELF},
	{"wheel", wheel.Magic, wheel.Read},
}

// recogniseBinary returns the format that a file starts as, or nil.
func recogniseBinary(r io.ReaderAt) *binaryFormat {
	for i, format := range binaryFormats {
		start := make([]byte, len(format.magic))
		if n, _ := r.ReadAt(start, 0); string(start[:n]) == format.magic {
			return &binaryFormats[i]
		}
	}
	return nil
}

func (f *binaryFormat) input(name string, r io.ReaderAt, size int64) (Input, error) {
	e, err := f.read(name, r, size)
	if err != nil {
		return Input{}, fmt.Errorf("%s: %w", name, err)
	}
	facts.Enforce(&e)
	return Input{Name: name, Format: f.name, Environment: e}, nil
}

// processors names the values of e_machine on which CUDA runs.
var processors = map[uint16]string{62: "amd64", 183: "arm64", 21: "ppc64le"}

func readELF(name string, r io.ReaderAt, size int64) (env.Environment, error) {
	file, err := elfile.Open(r, size)
	if err != nil {
		return env.Environment{}, err
	}
	sets, err := fatbin.Read(r, size)
	if err != nil {
		return env.Environment{}, err
	} else if len(sets) == 0 {
		return env.Environment{}, errors.New("it is an ELF file with no CUDA kernels")
	}
	origin := env.Origin{Source: name, Basis: env.Observed}
	return env.Environment{
		Platform:  &env.Platform{OS: "linux", Arch: processors[file.Kind.Machine], Origin: origin},
		Libraries: []env.Library{{Path: filepath.ToSlash(name), Given: true, KernelSets: sets, Origin: origin}},
	}, nil
}
