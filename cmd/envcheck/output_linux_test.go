package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestFailedWriteIsExit2(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	reader, closedPipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer closedPipe.Close()
	reader.Close()

	for _, stdout := range []*os.File{full, closedPipe} {
		for _, args := range []string{"-", "- --format json", "- --format markdown --gpu A100", "--help", "completion bash"} {
			var stderr strings.Builder
			cmd := exec.CommandContext(t.Context(), "envcheck", strings.Fields(args)...)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("torch==1.10.0+cu102\n"), stdout, &stderr
			if code, err := exitCodeOf(cmd.Run()); code != 2 || !strings.Contains(stderr.String(), "write") {
				t.Errorf("envcheck %s > %s: exit code %d, %v, %q", args, stdout.Name(), code, err, &stderr)
			}
		}
	}
}

func TestColourOnlyOnATerminal(t *testing.T) {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip(err)
	}
	defer terminal.Close()
	null, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer null.Close()

	for _, c := range []struct {
		file          *os.File
		term, noColor string
		want          bool
	}{{terminal, "xterm", "", true}, {terminal, "xterm", "1", false}, {terminal, "dumb", "", false}, {null, "xterm", "", false}} {
		t.Setenv("TERM", c.term)
		t.Setenv("NO_COLOR", c.noColor)
		if got := new(outputFlags).optionsFor(c.file).Color; got != c.want {
			t.Errorf("%s, TERM=%s, NO_COLOR=%s: colour is %t", c.file.Name(), c.term, c.noColor, got)
		}
	}
}
