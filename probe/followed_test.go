package probe

import (
	"fmt"
	"strings"
	"testing"

	"envcheck/probe/env"
)

func TestImportFaultsGoWithTheirPackages(t *testing.T) {
	installed := mustRead(t, "lib==1\nhub==1\nmiddle==1\nsix==1\n")
	e := &installed.Environment
	e.Python = &env.Component{Version: "3.11.7"}
	e.Job = &env.Job{Command: "python t.py", Modules: 3, Uses: []string{"middle"}}
	e.ImportFaults = []env.ImportFault{
		{Kind: env.MissingName, Package: "hub", NeededBy: "lib", Chain: []env.ImportStep{{File: "middle/__init__.py"}}},
		{Kind: env.MissingModule, Module: "yaml"},
	}
	e.Unmet = []env.Unmet{{Package: "lib", Needs: "hub"}}
	// Faults, unmet requirements and gaps that are left.
	for typed, want := range map[string]string{
		"six==2": "2 1 0", "hub==2": "1 0 1", "lib==2": "1 0 1", "middle==2": "1 1 1", "pyyaml": "1 1 1", "python==3.11": "2 1 0", "python==3.12": "0 0 1",
	} {
		flag, err := Target{Packages: []string{typed}}.Environment()
		if err != nil {
			t.Fatal(err)
		}
		for _, inputs := range [][]Input{{installed, {Environment: flag}}, {{Environment: flag}, installed}} {
			merged, err := Merge(inputs...)
			if got := fmt.Sprint(len(merged.ImportFaults), len(merged.Unmet), len(merged.Job.Gaps)); err != nil || got != want {
				t.Errorf("%s: got %s, want %s", typed, got, want)
			}
		}
	}
}

func TestMalformedImportFactsAreRefused(t *testing.T) {
	for facts, field := range map[string]string{
		`"import_faults": [{"kind": "odd", "error": "e"}]`:                            "import_faults[0].kind",
		`"import_faults": [{"kind": "missing-name"}]`:                                 "import_faults[0].error",
		`"import_faults": [{"kind": "missing-name", "error": "e", "package": "-e."}]`: "import_faults[0].package",
		`"unmet_requirements": [{"package": "a", "needs": "b", "range": " @ x:y"}]`:   "unmet_requirements[0].range",
		`"unmet_requirements": [{"package": "a"}]`:                                    "unmet_requirements[0]",
		`"job": {"command": "c", "modules": -1}`:                                      "job.modules",
	} {
		report := `{"schema": 1, "envcheck": "0.1.0", "verdict": "fail", "environment": {"gpus": [], "packages": [], ` + facts + `}}`
		if _, err := Read("r.json", strings.NewReader(report), ReadOptions{}); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("%s: got %v", facts, err)
		}
	}
}

func TestAJobsCommandLosesItsSecrets(t *testing.T) {
	for command, want := range map[string]string{
		`python t.py --hf-token abc --tokenizer gpt2`:    `python t.py --hf-token REDACTED --tokenizer gpt2`,
		`WANDB_KEY="a b" python /home/ann/t.py --lr=0.1`: `WANDB_KEY=REDACTED python ~/t.py --lr=0.1`,
		`python t.py --password='a b' --max_tokens 5`:    `python t.py --password=REDACTED --max_tokens 5`,
	} {
		if got := Redact(env.Environment{Job: &env.Job{Command: command}}).Job.Command; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
