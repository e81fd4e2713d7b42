package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"envcheck/report"
)

// outputFlags says how to print.
type outputFlags struct {
	format  format
	verbose bool
}

func (o *outputFlags) register(cmd *cobra.Command) {
	o.format = format(report.Text)
	cmd.Flags().Var(&o.format, "format", "`FORMAT`: "+strings.Join(formatNames(), ", "))
	cmd.Flags().BoolVarP(&o.verbose, "verbose", "v", false, "also show what passed, and why the rest did not run")
	complete(cmd, "format", formatNames)
}

// optionsFor returns the options for a report that ends up in file.
func (o *outputFlags) optionsFor(file *os.File) report.Options {
	color := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd()))
	return report.Options{Format: report.Format(o.format), Verbose: o.verbose, Color: color}
}

// format is the value of --format.
type format report.Format

func (f *format) Type() string   { return "format" }
func (f *format) String() string { return string(*f) }

func (f *format) Set(name string) error {
	if !slices.Contains(formatNames(), name) {
		return fmt.Errorf("choose from %s", strings.Join(formatNames(), ", "))
	}
	*f = format(name)
	return nil
}

func formatNames() []string {
	var names []string
	for _, f := range report.Formats() {
		names = append(names, string(f))
	}
	return names
}
