package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

const warmUps = 3

// result holds the runs of one command.
type result struct {
	times     []time.Duration
	peakBytes int64
}

func (r result) median() time.Duration {
	sorted := slices.Sorted(slices.Values(r.times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (r result) cells() string {
	memory := "unknown"
	if r.peakBytes > 0 {
		memory = fmt.Sprintf("%.1f MB", float64(r.peakBytes)/1e6)
	}
	return fmt.Sprintf("%.1f ms\t%s", r.median().Seconds()*1000, memory)
}

// interleave runs the commands in turn, so that a busy spell slows them all alike. Each must exit 0.
func interleave(runs int, beforeRound func(), commands ...[]string) ([]result, error) {
	results := make([]result, len(commands))
	for round := -warmUps; round < runs; round++ {
		if round >= 0 {
			beforeRound()
		}
		for i, command := range commands {
			cmd := exec.Command(command[0], command[1:]...)
			cmd.Stderr = os.Stderr
			start := time.Now()
			if err := cmd.Run(); err != nil {
				return nil, fmt.Errorf("%s: %w", cmd, err)
			}
			if round >= 0 {
				results[i].times = append(results[i].times, time.Since(start))
				results[i].peakBytes = max(results[i].peakBytes, peakBytes(cmd.ProcessState))
			}
		}
	}
	return results, nil
}
