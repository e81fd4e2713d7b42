package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/BurntSushi/toml"
)

const suggestLimit = 100 * time.Millisecond

// suggest times every case that is labelled broken, and prints the middle one and the slowest.
func (b *bench) suggest() error {
	commands, err := b.brokenCases()
	if err != nil {
		return err
	}
	runs := min(b.runs, 5)
	results, err := interleave(runs, nil, commands...)
	if err != nil {
		return err
	}
	order := make([]int, len(results))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(results[i].median(), results[j].median()) })
	show := func(which string, r result) {
		fmt.Printf(columns, fmt.Sprintf("suggest, %s of %d cases", which, len(results)), runs, milliseconds(r.median()), megabytes(r.peakBytes),
			"the limit", milliseconds(suggestLimit), "", against(float64(r.median())/float64(suggestLimit), 1))
	}
	slowest := order[len(order)-1]
	show("middle", results[order[len(order)/2]])
	show("slowest", results[slowest])
	fmt.Println("  that is", commands[slowest].name)
	return nil
}

func (b *bench) brokenCases() ([]command, error) {
	files, _ := filepath.Glob("testdata/cases/*/case.toml")
	var commands []command
	for _, file := range files {
		var c struct {
			Label string
			Args  []string
		}
		if _, err := toml.DecodeFile(file, &c); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if folder := filepath.Dir(file); c.Label == "broken" {
			commands = append(commands, b.check(filepath.Base(folder), append([]string{"suggest", filepath.Join(folder, "input.txt")}, c.Args...)...))
		}
	}
	if len(commands) == 0 {
		return nil, errors.New("no broken case is in testdata/cases; run from the repository's root")
	}
	return commands, nil
}
