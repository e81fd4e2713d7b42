package main

import (
	"path/filepath"

	"mvdan.cc/sh/v3/syntax"
)

// job sets following a script's imports against running it.
func (b *bench) job() error {
	if b.jobEnv == "" {
		return skipped("-job-env is not given")
	}
	script, err := syntax.Quote(b.jobScript, syntax.LangBash)
	if err != nil {
		return err
	}
	return b.compare(row{
		ours:     b.check("--job "+filepath.Base(b.jobScript), "--python", b.jobEnv, "--job", "python "+script),
		baseline: command{name: "running it", line: []string{filepath.Join(b.jobEnv, "bin", "python"), b.jobScript}},
		target:   1.0 / 15, memoryLimit: 200e6, runs: 5,
	})
}
