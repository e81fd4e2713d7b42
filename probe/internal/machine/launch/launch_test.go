package launch

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"envcheck/probe/internal/host"
	"envcheck/probe/internal/host/hosttest"
)

func notebook(kernel string) string {
	return `{"metadata": {"kernelspec": {"name": "` + kernel + `"}}, "cells": [{"cell_type": "code", "source": "import a"}]}`
}

func machine(t testing.TB) *host.Host {
	const script = "#!/env/bin/python\n"
	h := hosttest.New(t, "PATH=/env/bin HOME=/home", hosttest.Files{
		"env/bin/python": "", "env/bin/torchrun": script, "env/bin/accelerate": script, "env/bin/deepspeed": script,
		"env/bin/jupyter": script, "env/bin/papermill": script, "env/bin/pip": script, "env/bin/serve": script, "env/bin/binary": "\x7fELF",
		"w/venv/pyvenv.cfg": "", "w/venv/bin/activate": "", "w/venv/bin/python": "",
		"w/t.py": "", "w/src/t.py": "", "w/code": "import b\n", "w/zero.yaml": "distributed_type: DEEPSPEED\n",
		"w/nb/a.ipynb": notebook("python3"), "w/nb/other.ipynb": notebook("other"), "w/nb/bad.ipynb": "{",
		"w/settings.sh": "export PYTHONPATH=/lib\n", "w/loop.sh": "bash loop.sh\n", "w/again.sh": ". again.sh\n", "w/broken.sh": "if\n",
		"w/conda.sh": "set -e\nconda activate x\npython t.py\n", "w/huge.sh": strings.Repeat("#", 1<<20+1),
		"w/scripts/train.sh": `#!/usr/bin/env bash
set -euo pipefail
ROOT="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
cd "$ROOT/src" || exit 1
if [ $# -lt 1 ]; then echo "usage: $0 SCRIPT" >&2; exit 2; fi
export PYTHONPATH="$ROOT${PYTHONPATH:+:$PYTHONPATH}"
GPUS=$(nvidia-smi -L | wc -l)
OPTIONS=(--nproc_per_node "$GPUS" --master-port=$((29500 + RANDOM % 100)))
mkdir -p logs
exec torchrun "${OPTIONS[@]}" \
  "$@" 2>&1 | tee "logs/$(date +%s)"
`,
	})
	h.Dir = "/w"
	return h
}

// describe leaves out what is as the machine has it.
func describe(j Job) string {
	var parts []string
	add := func(key, value, usual string) {
		if value != usual {
			parts = append(parts, key+"="+value)
		}
	}
	if p := j.Runs; p != nil {
		add("script", p.Script, "")
		add("module", p.Module, "")
		add("code", strings.TrimSpace(p.Code), "")
		add("safe", fmt.Sprint(p.SafePath), "false")
		add("imports", strings.Join(p.Imports, ","), "")
		add("python", strings.TrimPrefix(j.Python, "/env/bin/python"), "")
	}
	add("dir", j.Host.Dir, "/w")
	for _, name := range []string{"A", "PYTHONPATH", "PYTHONNOUSERSITE"} {
		add(name, j.Host.Vars[name], "")
	}
	return strings.Join(parts, " ")
}

func read(t *testing.T, h *host.Host, line string, first ...string) Job {
	t.Helper()
	j, err := Read(h, line, first)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return j
}

func TestFollowed(t *testing.T) {
	const torch, accelerate, deepspeed = " imports=torch.distributed.run", " imports=accelerate.commands.launch", " imports=deepspeed.launcher.runner"
	h := machine(t)
	for line, want := range map[string]string{
		"python t.py -m x":                   "script=t.py",
		"python absent.py":                   "script=absent.py",
		"t.py":                               "script=t.py",
		"python -u -W ignore -Xdev -- src":   "script=src",
		"python -um a.b -c":                  "module=a.b",
		"python -Pc 'import a'":              "code=import a safe=true",
		"PYTHONPATH=x python -I t.py":        "script=t.py safe=true PYTHONNOUSERSITE=1",
		"PYTHONPATH=x python -E t.py":        "script=t.py",
		"python - <<'E'\nimport a # $A\nE":   "code=import a # $A",
		"M=a; python <<-E\n\timport $M\n\tE": "code=import a",
		"python < code":                      "code=import b",
		"serve --port $PORT":                 "script=/env/bin/serve",

		"A=1 env -C src PYTHONPATH=x nice -n 1 python t.py": "script=t.py dir=/w/src A=1 PYTHONPATH=x",
		"A=1; python t.py":                                     "script=t.py",
		"export A; A=1; python t.py":                           "script=t.py A=1",
		"set -a; A=1; python t.py":                             "script=t.py A=1",
		"export A=${B:-~/x}; python t.py":                      "script=t.py A=/home/x",
		"export PYTHONPATH=$PYTHONPATH:$PWD; python t.py":      "script=t.py PYTHONPATH=:/w",
		"(cd src); python t.py > out.py || echo failed":        "script=t.py",
		"time python t.py && rm -r tmp":                        "script=t.py",
		"bash -ec 'cd src && python ${1%.x}.py' job t.x":       "script=t.py dir=/w/src",
		`sh -c 'shift; python "${@:2}"' job a b -m c`:          "module=c",
		". venv/bin/activate; python t.py; deactivate":         "script=t.py python=/w/venv/bin/python",
		"source settings.sh; python t.py":                      "script=t.py PYTHONPATH=/lib",
		"scripts/train.sh t.py --lr 1":                         "script=t.py" + torch + " dir=/w/src PYTHONPATH=/w",
		"bash -o pipefail /w/scripts/train.sh -m pkg":          "module=pkg" + torch + " dir=/w/src PYTHONPATH=/w",
		"torchrun --standalone --nproc 2 -r3 --new=1 t.py -m":  "script=t.py" + torch,
		"python -m torch.distributed.launch --use_env -m a":    "module=a" + torch,
		"torchrun --no-python bash -c 'python -s t.py'":        "script=t.py" + torch + " PYTHONNOUSERSITE=1",
		"torchrun --run-path /w/t.py":                          "script=/w/t.py safe=true" + torch,
		"accelerate launch --multi-gpu --num_processes 2 t.py": "script=t.py" + accelerate,
		"accelerate launch --config_file zero.yaml src/t.py":   "script=src/t.py" + accelerate + " PYTHONPATH=/w",
		"accelerate env":                                       "script=/env/bin/accelerate",
		"deepspeed -i localhost:0 --module a":                  "module=a" + deepspeed,
		"deepspeed -H hosts --num_gpus=2 t.py":                 "script=t.py" + deepspeed + " PYTHONPATH=/w",

		"nb/other.ipynb": "code=import a dir=/w/nb",
		"jupyter nbconvert nb/a.ipynb --to notebook --execute": "code=import a imports=nbconvert.nbconvertapp dir=/w/nb",
		"jupyter execute --kernel_name=python3 nb/other.ipynb": "code=import a imports=nbclient.cli dir=/w/nb",
		"papermill -p lr 1 nb/a.ipynb out.ipynb":               "code=import a imports=papermill.cli",
	} {
		if j := read(t, h, line); describe(j) != want || j.Gaps != nil || j.Missing != nil {
			t.Errorf("%s\n got %s %q\nwant %s", line, describe(j), j.Gaps, want)
		}
	}
}

func TestGaps(t *testing.T) {
	h := machine(t)
	for line, want := range map[string]string{
		"python":                                    "standard input",
		"cat code | python":                         "standard input",
		"python --version":                          "nothing to run",
		"python -S t.py":                            "-S",
		"python $SCRIPT":                            "not known",
		"python ${SCRIPT%.x}":                       "not known",
		`python ${1:-"a b.py"}`:                     "not known",
		"python t*.py":                              "not known",
		"python ~nobody/t.py":                       "not known",
		"python $(which x)":                         "not known",
		"$PYTHON t.py":                              "which program",
		"binary":                                    "not a Python program",
		"srun python t.py":                          "srun hides",
		"echo hello":                                "starts no program",
		"exit; python t.py":                         "starts no program",
		"bash conda.sh":                             `conda.sh:2: "conda activate" runs first`,
		"module load cuda; python t.py":             `"module load" may change`,
		"eval python t.py":                          "may change",
		"exec -a name python t.py":                  "may change",
		"pip install a && python t.py":              `"pip install" runs first`,
		"echo x > t.py; python t.py":                "written first",
		"echo x | tee t.py; python t.py":            "written first",
		"source absent; python t.py":                "cannot be read",
		"cd absent; python t.py":                    "not a folder",
		"test -d src && cd src; python t.py":        "cd leads",
		"for s in 1 2; do python t.py; done":        "in a loop",
		"python() { :; }; python t.py":              "function",
		"PYTHONPATH=$LIB python t.py":               "PYTHONPATH",
		"env PYTHONPATH=$LIB python t.py":           "PYTHONPATH",
		"[ -d x ] && PATH=x; python t.py":           "PATH",
		"bash -lc 'python t.py'":                    "-lc",
		"BASH_ENV=code bash -c 'python t.py'":       "BASH_ENV",
		"bash broken.sh":                            "broken.sh is not valid shell",
		"bash huge.sh":                              "huge.sh: larger than 1 MiB",
		"bash loop.sh":                              "more than 16",
		"bash again.sh":                             "limit",
		"echo {1..999999}; python t.py":             "limit",
		"torchrun --new value t.py":                 `"--new" is not understood`,
		"torchrun --master 1 t.py":                  `"--master" is not understood`,
		"torchrun $OPTIONS t.py":                    "not known",
		"torchrun --nnodes 1":                       "nothing to run",
		"PYTHON_EXEC=x torchrun t.py":               "PYTHON_EXEC",
		"jupyter nbconvert --to html nb/a.ipynb":    "nothing to run",
		"jupyter execute --allow-errors nb/a.ipynb": "--allow-errors",
		"jupyter execute nb/other.ipynb":            `kernel "other"`,
		"nb/bad.ipynb":                              "nb/bad.ipynb: not a notebook",
	} {
		if j := read(t, h, line); j.Runs != nil || j.Missing != nil || len(j.Gaps) != 1 || !strings.Contains(j.Gaps[0], want) {
			t.Errorf("%s\n got %s %q %v\nwant a gap with %s", line, describe(j), j.Gaps, j.Missing, want)
		}
	}
}

func TestMissing(t *testing.T) {
	h := machine(t)
	for line, want := range map[string]string{
		"python3 t.py": "python3", "bash absent.sh": "absent.sh", "absent.ipynb": "absent.ipynb",
		"sh -c 'A=1 absent'": "absent", "torchrun --no-python absent": "absent",
	} {
		if j := read(t, h, line); j.Missing == nil || j.Missing.Module != want || len(j.Gaps) != 1 {
			t.Errorf("%s: got %v %q, want %s", line, j.Missing, j.Gaps, want)
		}
	}
}

func TestNamedPythonComesBeforePATH(t *testing.T) {
	h := machine(t)
	if j := read(t, h, "python3 t.py", "/w/venv/bin"); j.Python != "/w/venv/bin/python3" {
		t.Errorf("the Python is %q", j.Python)
	}
	h.Vars["PATH"] = "/w/venv/bin"
	if j := read(t, h, "serve", "/env/bin"); describe(j) != "script=/env/bin/serve" {
		t.Errorf("got %s %q", describe(j), j.Gaps)
	}
}

func TestLauncherKeepsOptionsAndUnsettlesVariables(t *testing.T) {
	j := read(t, machine(t), "A=$(hostname) torchrun --nproc_per_node=4 --master-port 1 t.py")
	if j.Launch.Value("--nproc-per-node") != "4" || j.Launch.Value("--master-port") != "1" {
		t.Errorf("the options are %v", j.Launch.Options)
	}
	if u := j.Runs.Unsettled; !slices.Contains(u, "A") || !slices.Contains(u, "LOCAL_RANK") || j.Host.Vars["A"] != "" {
		t.Errorf("unsettled are %v", u)
	}
}

// In front of a script, `run` must check and start it whatever the script holds.
func TestFindStartsAnyScript(t *testing.T) {
	root := hosttest.New(t, "PATH=/bin", hosttest.Files{"bin/sh": "", "bin/srun": ""})
	for _, script := range []string{"A=1 absent", "A=1 srun python", "if"} {
		j, err := Find(root, []string{"sh", "-c", script})
		if err != nil || j.Program != "/bin/sh" || j.Launcher != "" || j.Host.Vars["A"] != "" || len(j.Gaps) != 1 {
			t.Errorf("%s: got %+v, %v", script, j, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, line := range []string{
		"A=1 env -S 'python -Im a'", "scripts/train.sh t.py", `X=(a "${@:1}"); cd $(dirname "$0"); torchrun -r3 ${X[@]/a/b} $((1+Y))`,
		"python <<E\n${A:=b}\nE", "papermill -p a b nb/a.ipynb | tee >(cat)", "if a; then for x in y; do :; done; fi; declare -x 'A=b'",
	} {
		f.Add(line)
	}
	h := machine(f)
	f.Fuzz(func(t *testing.T, line string) {
		j, err := Read(h, line, nil)
		if err == nil && j.Runs == nil && len(j.Gaps) == 0 {
			t.Error("it is not followed, and there is no gap")
		}
		if len(h.Vars) != 2 || h.Dir != "/w" {
			t.Errorf("the machine has changed: %+v", h)
		}
	})
}
