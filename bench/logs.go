package main

import (
	"bytes"
	"errors"
	"os"
)

const (
	progressLine = "[rank3]: epoch 12 step 4410 loss=0.4312 lr=3.0e-04 device=cuda:3 412.7 samples/s\n"
	errorLine    = "[rank3]: RuntimeError: CUDA error: an illegal memory access was encountered\n"
)

// logs explains a 1 GB log of each kind.
func (b *bench) logs() error {
	path := b.path("big.log")
	defer os.Remove(path)
	for _, kind := range []struct{ name, line string }{{"one error", progressLine}, {"only errors", errorLine}} {
		if err := writeLog(path, kind.line, 1e9/len(kind.line)); err != nil {
			return err
		}
		if err := b.compare(row{ours: b.check("explain, 1 GB log, "+kind.name, "explain", path), baseline: countLines(path), runs: fewRuns}); err != nil {
			return err
		}
	}
	return nil
}

func countLines(path string) command { return command{name: "wc -l", line: []string{"wc", "-l", path}} }

// writeLog repeats a line, and ends with an error.
func writeLog(path, line string, lines int) error {
	const linesAtOnce = 10_000
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	block := bytes.Repeat([]byte(line), linesAtOnce)
	for ; lines > 0 && err == nil; lines -= linesAtOnce {
		_, err = file.Write(block[:len(line)*min(lines, linesAtOnce)])
	}
	_, lastErr := file.WriteString(errorLine)
	return errors.Join(err, lastErr, file.Close())
}
