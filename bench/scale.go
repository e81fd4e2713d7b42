package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// scale checks inputs of two sizes, ten times apart. The smaller is large enough that start-up does not hide the growth.
func (b *bench) scale() error {
	for _, kind := range []struct {
		unit  string
		small int
		// write makes an input at path, and returns envcheck's arguments.
		write func(path string, count int) ([]string, error)
	}{
		{"packages", 2_000, writeListing}, {"log lines", 300_000, writeProgress},
		{"libraries", 300, b.writeVenv}, {"nodes", 300, writeNodes},
	} {
		var sizes []command
		for _, count := range []int{10 * kind.small, kind.small} {
			name := fmt.Sprint(count, " ", kind.unit)
			args, err := kind.write(b.path(strings.ReplaceAll(name, " ", "-")), count)
			if err != nil {
				return err
			}
			sizes = append(sizes, b.check(name, args...))
		}
		if err := b.compare(row{ours: sizes[0], baseline: sizes[1], target: 10, holdsMemory: true, runs: 5}); err != nil {
			return err
		}
	}
	return nil
}

func writeListing(path string, packages int) ([]string, error) {
	listing, err := os.ReadFile("bench/testdata/conda-list.txt")
	for i := strings.Count(string(listing), "\n"); i < packages; i++ {
		listing = fmt.Appendf(listing, "package-%-17d 1.%d.0           py38h54aff64_0    conda-forge\n", i, i%50)
	}
	return []string{path, "--gpu", "RTX 2080 Ti"}, errors.Join(err, os.WriteFile(path, listing, 0o600))
}

func writeProgress(path string, lines int) ([]string, error) {
	return []string{"explain", path}, writeLog(path, progressLine, lines)
}

func writeNodes(path string, nodes int) ([]string, error) {
	return []string{"compare", path}, writeFleet(path, path+".log", nodes)
}

// writeVenv installs packages of ten libraries each, all with kernels.
func (b *bench) writeVenv(path string, libraries int) ([]string, error) {
	library, err := os.ReadFile("testdata/kernels/sm80.so")
	if err != nil {
		return nil, err
	}
	if _, err := (command{line: []string{b.python, "-m", "venv", "--without-pip", path}}).run(); err != nil {
		return nil, err
	}
	sites, _ := filepath.Glob(filepath.Join(path, "lib", "*", "site-packages"))
	if len(sites) == 0 {
		return nil, fmt.Errorf("%s has no site-packages", path)
	}
	write := func(name string, content []byte) {
		name = filepath.Join(sites[0], name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600))
	}
	for i := 0; i < libraries/10 && err == nil; i++ {
		name := fmt.Sprint("extension", i)
		var record []byte
		for j := range 10 {
			file := fmt.Sprintf("%s/_kernels%d.so", name, j)
			write(file, library)
			record = fmt.Appendf(record, "%s,,%d\n", file, len(library))
		}
		write(name+"-1.0.dist-info/METADATA", []byte("Name: "+name+"\nVersion: 1.0\n"))
		write(name+"-1.0.dist-info/RECORD", record)
	}
	return []string{"--python", path, "--gpu", "A100"}, err
}
