package main

import (
	"path/filepath"
	"testing"

	"github.com/BurntSushi/toml"

	"envcheck/matrix"
	"envcheck/probe/env"
)

// brokenCases returns the environments of the cases that are labelled broken, by name.
func brokenCases(tb testing.TB) map[string]env.Environment {
	tb.Helper()
	files, _ := filepath.Glob("../../testdata/cases/*/case.toml")
	environments := map[string]env.Environment{}
	for _, file := range files {
		var c struct {
			Label string
			Args  []string
		}
		if _, err := toml.DecodeFile(file, &c); err != nil {
			tb.Fatal(err)
		} else if c.Label != "broken" {
			continue
		}
		var source sourceFlags
		site := &siteMatrix{}
		cmd := newSuggestCommand(site)
		cmd.ResetFlags()
		source.registerTarget(cmd, site)
		source.registerMachine(cmd)
		if err := cmd.ParseFlags(c.Args); err != nil {
			tb.Fatal(err)
		}
		e, _, err := source.gather(cmd, []string{filepath.Join(filepath.Dir(file), "input.txt")}, site)
		if err != nil {
			tb.Fatal(err)
		}
		environments[filepath.Base(filepath.Dir(file))] = e
	}
	return environments
}

func TestEveryBrokenCaseGetsAPlanOrAReason(t *testing.T) {
	m, _ := matrix.Load()
	cases := brokenCases(t)
	for name, e := range cases {
		if suggestion, err := m.Suggest(e, matrix.Options{}); err != nil || len(suggestion.Plans) == 0 && suggestion.Reason == "" {
			t.Errorf("%s: %+v, %v", name, suggestion, err)
		}
	}
	if len(cases) == 0 {
		t.Error("no case was found")
	}
}

func BenchmarkSuggest(b *testing.B) {
	for name, e := range brokenCases(b) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				m, _ := matrix.Load()
				if _, err := m.Suggest(e, matrix.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
