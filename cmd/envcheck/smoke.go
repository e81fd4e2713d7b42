package main

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"

	"golang.org/x/term"

	"envcheck/probe"
)

var errSmokeElsewhere = errors.New("--smoke runs this machine's Python on its GPUs, so no FILE or flag may name others")

// describesTarget reports whether a flag replaces a part of this machine.
func (s *sourceFlags) describesTarget() bool {
	return len(s.gpus) > 0 || !reflect.DeepEqual(s.target, probe.Target{})
}

// progressLine returns a function that keeps one line of a terminal up to date, or nil if file is not one.
func progressLine(file *os.File) func(string) {
	if !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	shown := 0
	return func(line string) {
		fmt.Fprintf(file, "\r%s\r%s", strings.Repeat(" ", shown), line)
		shown = len(line)
	}
}
