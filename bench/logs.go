package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
)

const (
	progressLine = "[rank3]: epoch 12 step 4410 loss=0.4312 lr=3.0e-04 device=cuda:3 412.7 samples/s\n"
	errorLine    = "[rank3]: RuntimeError: CUDA error: an illegal memory access was encountered\n"
)

// logRows explain a 1 GB log of each kind, which they write to folder.
func logRows(folder string) ([]row, error) {
	var rows []row
	for _, kind := range []struct{ name, line string }{{"one error", progressLine}, {"only errors", errorLine}} {
		path := filepath.Join(folder, kind.name+".log")
		if err := writeLog(path, kind.line); err != nil {
			return nil, err
		}
		rows = append(rows, row{
			name:     "explain a 1 GB log with " + kind.name,
			args:     []string{"explain", path},
			baseline: []string{"wc", "-l", path},
			slow:     true,
		})
	}
	return rows, nil
}

// writeLog repeats a line for 1 GB, and ends with an error.
func writeLog(path, line string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	block := bytes.Repeat([]byte(line), 1e6/len(line)+1)
	for i := 0; i < 1000 && err == nil; i++ {
		_, err = file.Write(block)
	}
	_, lastErr := file.WriteString(errorLine)
	return errors.Join(err, lastErr, file.Close())
}
