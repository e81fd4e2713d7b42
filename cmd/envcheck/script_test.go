package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"envcheck/internal/testutil/fakedriver"
	"envcheck/matrix/finding"
	"envcheck/probe"
)

const testdata = "../../testdata"

// TestMain puts this binary on PATH as envcheck, so that the tests run whole processes.
func TestMain(m *testing.M) {
	probe.ServeChild()
	testscript.Main(m, map[string]func(){"envcheck": main})
}

func TestOffline(t *testing.T) {
	runScripts(t, "offline")
}

func TestOnFakeDriver(t *testing.T) {
	runScripts(t, "machine",
		"LD_LIBRARY_PATH="+fakedriver.Build(t, "535.104.05", "12.2"),
		"FAKE_GPUS=NVIDIA GeForce RTX 3090:8.6:24576:24000")
}

// runScripts runs the transcripts in a folder of testdata/script, each beside a copy of testdata/script/files.
func runScripts(t *testing.T, folder string, variables ...string) {
	t.Helper()
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(testdata, "script", folder),
		RequireExplicitExec: true,
		Setup: func(e *testscript.Env) error {
			// Only envcheck: this machine's own python, nvcc and nvidia-smi stay out.
			e.Setenv("PATH", filepath.SplitList(e.Getenv("PATH"))[0])
			e.Vars = append(e.Vars, variables...)
			return os.CopyFS(e.WorkDir, os.DirFS(filepath.Join(testdata, "script", "files")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "same-findings": sameFindings},
	})
}

// exits is the script command `exits CODE PROGRAM ARG...`.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := exitCodeOf(ts.Exec(args[1], args[2:]...))
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// sameFindings is the script command `same-findings A.json B.json`.
func sameFindings(ts *testscript.TestScript, _ bool, files []string) {
	var a, b finding.Report
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(files[0])), &a))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(files[1])), &b))
	if diff := diffResults(a, b); diff != "" {
		ts.Fatalf("the reports differ:\n%s", diff)
	}
}

func diffResults(a, b finding.Report) string {
	return cmp.Diff(a.Verdict, b.Verdict) + cmp.Diff(a.Findings, b.Findings) + cmp.Diff(a.Supports, b.Supports)
}

func exitCodeOf(runErr error) (int, error) {
	if exit, ok := errors.AsType[*exec.ExitError](runErr); ok {
		return exit.ExitCode(), nil
	}
	return 0, runErr
}
