// Package smoke makes a job's imports, and runs a little real work on each GPU, in a child Python.
package smoke

import (
	"context"
	_ "embed" // for the harness
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"envcheck/internal/dataset"
	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/host/subprocess"
	"envcheck/probe/internal/text"
)

//go:embed harness.py
var harness string

// framework is a row of data/probe/smoke.toml.
type framework struct {
	Package, Import, Devices string
	// Variants are patterns for its other distribution names.
	Variants []string
	Step     []step
	Trial    []trial `json:"-"`
}

type step struct{ Name, Code string }

func (f framework) is(p env.Package) bool {
	return !p.Shadowed && (p.Name == f.Package || text.MatchesAny(p.Name, f.Variants...))
}

var known = dataset.Lazy[struct {
	Framework []framework
	Loopback  map[string]string
}]("probe/smoke.toml")

// Test says how to run the smoke tests.
type Test struct {
	Host        *host.Host
	Interpreter string
	// Fence is set where there is a job.
	Fence *Fence
	// Does is what the job does, and Sets holds the variables that its Python sets.
	Does []env.Activity
	Sets map[string]*string
	// Limit is the time that one framework has for all GPUs, that each trial has, and that the imports have together.
	Limit time.Duration
	// Starting is called with each framework's name.
	Starting func(pkg string)
}

// Run tests each installed framework that has a test. It returns at least one outcome.
func (t Test) Run(ctx context.Context, installed []env.Package) []env.Smoke {
	var outcomes []env.Smoke
	var testable []string
	for _, f := range known().Framework {
		testable = append(testable, f.Package)
		i := slices.IndexFunc(installed, f.is)
		if i >= 0 {
			t.Starting(f.Package)
			tried := t.onEveryDevice(ctx, f, installed[i].Path)
			if !slices.ContainsFunc(tried, func(o env.Smoke) bool { return o.Failure != nil || o.Skipped != "" }) {
				tried = append(tried, t.trials(ctx, f, installed[i].Path)...)
			}
			outcomes = append(outcomes, tried...)
		}
	}
	if len(outcomes) == 0 {
		return []env.Smoke{{Skipped: "it needs one of " + strings.Join(testable, ", ") + ", and none is installed"}}
	}
	return outcomes
}

// onEveryDevice needs one child where all is well. A failure spoils its process, so the next device gets a new one.
func (t Test) onEveryDevice(ctx context.Context, f framework, folder string) []env.Smoke {
	ctx, cancel := context.WithTimeout(ctx, t.Limit)
	defer cancel()

	var outcomes []env.Smoke
	add := func(outcome env.Smoke) {
		outcome.Package = f.Package
		outcomes = append(outcomes, outcome)
	}
	for next := 0; ; {
		log, err := t.child(ctx, plan{framework: f, FirstDevice: next}, folder)
		for ; next < log.finished(); next++ {
			add(env.Smoke{Device: &log.Devices[next]})
		}
		switch {
		case log.Done:
			return outcomes
		case log.Skip != "":
			add(env.Smoke{Skipped: log.Skip})
			return outcomes
		}
		failed := env.Smoke{Device: log.current(), Failure: log.failure(err, t.Limit)}
		add(failed)
		if next++; failed.Device == nil || next >= len(log.Devices) {
			return outcomes
		}
		if ctx.Err() != nil {
			for ; next < len(log.Devices); next++ {
				add(env.Smoke{Device: &log.Devices[next], Skipped: fmt.Sprintf("the limit of %s had passed", t.Limit)})
			}
			return outcomes
		}
	}
}

// plan is what the harness is to do: make the Statements if there are any, or else test a framework.
type plan struct {
	framework
	FirstDevice int
	// Once keeps the steps to the first device.
	Once       bool
	Statements []string
	Fence      *Fence
}

// child runs the harness once. folder is where the framework is installed.
func (t Test) child(ctx context.Context, p plan, folder string) (childLog, error) {
	h, flags := childHost(t.Host, folder), "-B"
	if p.Fence = t.Fence; p.Fence != nil {
		h, flags = p.Fence.host(t.Host), "-BS" // the harness runs site, behind the fence
	}
	encoded, _ := json.Marshal(p) // strings always encode
	stdout, err := subprocess.Output(ctx, h, t.Interpreter, flags, "-c", harness, string(encoded))
	return readLog(stdout), err
}

// childHost keeps the working directory off sys.path, unless it is the folder that the framework is installed in.
func childHost(h *host.Host, folder string) *host.Host {
	child := *h
	child.Vars = maps.Clone(h.Vars)
	child.Vars["PYTHONSAFEPATH"] = "1"
	here, _ := h.FS.Resolve(h.Dir)
	isHere := func(entry string) bool {
		resolved, err := h.FS.Resolve(h.Abs(entry))
		return err == nil && resolved == here
	}
	if folder == "" || !isHere(folder) {
		child.Vars["PYTHONPATH"] = strings.Join(slices.DeleteFunc(h.List("PYTHONPATH"), isHere), string(filepath.ListSeparator))
	}
	return &child
}
