package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// command is a whole command line, under the name that the table gives it.
type command struct {
	name string
	line []string
	// mayFail allows exit code 1, which is a verdict.
	mayFail bool
}

// result holds the runs of one command.
type result struct {
	times     []time.Duration
	peakBytes int64
}

func (r result) median() time.Duration {
	sorted := slices.Sorted(slices.Values(r.times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (c command) run() (*os.ProcessState, error) {
	cmd := exec.Command(c.line[0], c.line[1:]...)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil && (!c.mayFail || cmd.ProcessState.ExitCode() != 1) {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return cmd.ProcessState, nil
}

// interleave runs the commands in turn, so that a busy spell slows them all alike. One round warms up first.
func interleave(runs int, beforeRound func(), commands ...command) ([]result, error) {
	forgetOwnPeak()
	results := make([]result, len(commands))
	for round := -1; round < runs; round++ {
		if round >= 0 && beforeRound != nil {
			beforeRound()
		}
		for i, c := range commands {
			start := time.Now()
			state, err := c.run()
			if err != nil {
				return nil, err
			}
			if round >= 0 {
				results[i].times = append(results[i].times, time.Since(start))
				results[i].peakBytes = max(results[i].peakBytes, peakBytes(state))
			}
		}
	}
	return results, nil
}
