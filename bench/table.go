package main

import (
	"cmp"
	"fmt"
	"time"
)

// How often a row runs, at most, where a round takes long.
const (
	fewRuns  = 3
	someRuns = 15
)

// row compares a run of envcheck with another command.
type row struct {
	ours, baseline command
	// target is the highest ratio of the times that is allowed, or 0.
	target float64
	// holdsMemory applies the target to peak memory too.
	holdsMemory bool
	// memoryLimit is the most bytes that envcheck may hold, or 0.
	memoryLimit int64
	// runs lowers the number of runs.
	runs int
	// cold names the files and folders to drop from the page cache before each run of envcheck.
	cold []string
}

// check returns a command line of envcheck's, with paths from the repository's root.
func (b *bench) check(name string, args ...string) command {
	return command{name: name, line: append([]string{b.envcheck}, args...), mayFail: true}
}

// compare measures rows, and prints each as soon as it is done.
func (b *bench) compare(rows ...row) error {
	for _, r := range rows {
		runs := min(b.runs, cmp.Or(r.runs, b.runs))
		results, err := interleave(runs, evictor(r.cold...), r.ours, r.baseline)
		if err != nil {
			return err
		}
		ours, theirs := results[0], results[1]
		ratio := float64(ours.median()) / float64(theirs.median())
		fmt.Printf(columns, r.ours.name, runs, milliseconds(ours.median()), megabytes(ours.peakBytes),
			r.baseline.name, milliseconds(theirs.median()), megabytes(theirs.peakBytes), against(ratio, r.target))
		if r.holdsMemory && theirs.peakBytes > 0 {
			fmt.Printf(columns, "  its memory", "", "", "", "", "", "", against(float64(ours.peakBytes)/float64(theirs.peakBytes), r.target))
		}
		if r.memoryLimit > 0 && ours.peakBytes > 0 {
			fmt.Printf(columns, "  its memory", "", "", "", "the limit", "", megabytes(r.memoryLimit), against(float64(ours.peakBytes)/float64(r.memoryLimit), 1))
		}
	}
	return nil
}

const columns = "%-38s %4v %10s %9s  %-17s %10s %9s  %s\n"

func printHeading() {
	fmt.Printf(columns, "work", "runs", "time", "memory", "baseline", "time", "memory", "ratio (target)")
}

// against writes a ratio beside its target.
func against(ratio, target float64) string {
	switch {
	case target == 0:
		return fraction(ratio)
	case ratio <= target:
		return fmt.Sprintf("%s (%s) met", fraction(ratio), fraction(target))
	}
	return fmt.Sprintf("%s (%s) MISSED", fraction(ratio), fraction(target))
}

func fraction(ratio float64) string {
	if ratio < 0.2 {
		return fmt.Sprintf("1/%.1f", 1/ratio)
	}
	return fmt.Sprintf("%.2f", ratio)
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func megabytes(bytes int64) string {
	if bytes == 0 {
		return "unknown"
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
