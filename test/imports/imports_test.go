package main

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"envcheck/test/internal/trial"
)

func TestASwapLeavesTheRestOfANamespace(t *testing.T) {
	folder := func(text string, names ...string) string {
		files, dir := fstest.MapFS{}, t.TempDir()
		for _, name := range names {
			files[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	v := overlay{
		base:    folder("old", "space/a/x.py", "space/a/dropped.py", "space/b/x.py", "plain.py", "gone/x.py"),
		others:  []string{folder("new", "space/a/x.py", "conda-meta/history")},
		removed: map[string]bool{}, kept: map[string]bool{},
	}
	for file, removed := range map[string]bool{"space/a/x.py": true, "space/a/dropped.py": true, "gone/x.py": true, "space/b/x.py": false, "plain.py": false} {
		v.note(file, removed)
	}
	mix := t.TempDir()
	if err := v.link(mix, "."); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		"space/a/x.py": "new", "space/b/x.py": "old", "plain.py": "old", "space/a/dropped.py": "", "gone/x.py": "", "conda-meta/history": "",
	} {
		if got, _ := os.ReadFile(filepath.Join(mix, file)); string(got) != want {
			t.Errorf("%s holds %q, want %q", file, got, want)
		}
	}
}

func TestOneFalseErrorOrManyMissesFail(t *testing.T) {
	refusal := trial.Prediction{Errors: []string{"no"}}
	var total tally
	check := func(when string, passes bool) {
		t.Helper()
		if err := total.verdict(); (err == nil) != passes {
			t.Errorf("%s: %v gives %v", when, total, err)
		}
	}
	total.add(trial.Outcome{Stopped: true}, refusal)
	check("only a cap", false)
	total.add(trial.Outcome{Failed: true}, trial.Prediction{})
	for range 8 {
		total.add(trial.Outcome{Failed: true}, refusal)
	}
	check("8 of 9", false)
	total.add(trial.Outcome{Failed: true}, refusal)
	total.add(trial.Outcome{}, trial.Prediction{})
	check("9 of 10", true)
	total.add(trial.Outcome{}, refusal)
	check("a false error", false)
}
