package limits

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"envcheck/internal/testutil/fakedriver"
)

const started = "the-job-ran"

// node returns a machine on which oldTorch passes, and what runs a line of shell there with envcheck as $0.
func node(t *testing.T) (dir string, shell func(t *testing.T, line string) *exec.Cmd) {
	driver := fakedriver.Build(t, "535.104.05", "12.2")
	dir = folderOf(t, oldTorch, files{"py/bin/python3.11": "#!/bin/sh\necho " + started + "\n", "train.py": "import torch\n", site + "torch/__init__.py": ""},
		files{"job": "#!/bin/sh\necho " + started + " \"$@\"\nexit 7\n"})
	check(os.Chmod(filepath.Dir(dir), 0o755))
	return dir, func(t *testing.T, line string) *exec.Cmd {
		cmd := command(t, dir, "")
		cmd.Path, cmd.Args = "/bin/bash", []string{"bash", "-c", line, binary}
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+driver, "FAKE_GPUS=Tesla V100:7.0:16000:16000")
		return cmd
	}
}

type outcome struct {
	line  string
	code  int
	ran   bool
	words []string
}

func (want outcome) check(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	code, out := finish(t, cmd)
	if code != want.code || strings.Contains(out, started) != want.ran {
		t.Errorf("%s: exit code %d:\n%s", want.line, code, out)
	}
	wantWords(t, out, want.words...)
	return out
}

func TestAStalledMount(t *testing.T) {
	for _, takesRequests := range []bool{false, true} {
		t.Run(fmt.Sprint("the server takes requests: ", takesRequests), func(t *testing.T) {
			t.Parallel()
			dir, shell := node(t)
			mount := filepath.Join(dir, "mnt")
			stalledMount(t, mount, takesRequests)
			const run, job = `"$0" run --timeout 2s --python py `, " -- ./job 'a b'"
			silent := func(path string) []string { return []string{"mnt" + path, "gave no answer within 2s"} }
			for _, c := range []outcome{
				{run + job, 7, true, []string{"PASS", started + " a b"}},
				{"PYTHONPATH=$PWD/mnt/lib " + run + job, 7, true, silent("/lib")},
				{"PYTHONPATH=$PWD/mnt/lib " + run + "--fail-on unknown" + job, 125, false, silent("/lib")},
				{"PYTHONPATH=$PWD/mnt/lib FAKE_FAULT=hang " + run + job, 125, false, append(silent("/lib"), "error[driver-state]")},
				{"CUDA_HOME=$PWD/mnt/cuda " + run + "--require nvcc" + job, 7, true, silent("/cuda")},
				{"ENVCHECK_MATRIX=mnt/site.toml " + run + job, 7, true, silent("/site.toml")},
				{`"$0" --timeout 2s --python py --require gpu --job "LD_LIBRARY_PATH=$PWD/mnt/lib python train.py"`, 0, false, append(silent("/lib"), "the driver:")},
				{`"$0" --timeout 2s --python mnt/venv --require torch`, 0, false, append(silent("/venv"), "UNKNOWN")},
				{`"$0" --timeout 2s --require gpu --job 'bash mnt/a.sh'`, 0, false, append(silent("/a.sh"), "UNKNOWN")},
				{`"$0" --timeout 2s --python py --job 'python mnt/a.py' --format json >r.json; "$0" r.json`, 0, false, append(silent("/a.py"), "UNKNOWN")},
			} {
				c.check(t, shell(t, c.line))
			}
		})
	}
}

// asStranger runs a command as a user who has no other process, since RLIMIT_NPROC counts them all.
func asStranger(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	if os.Getuid() != 0 {
		t.Skip("needs root, to be another user")
	}
	id := uint32(1<<20 + os.Getpid())
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}}
	return cmd
}

func TestManyRanksUnderAFewThreads(t *testing.T) {
	_, shell := node(t)
	cmd := shell(t, `ulimit -u 256; for rank in {1..64}; do GOMAXPROCS=128 "$0" run --timeout 1m --python py -- ./job & done; wait`)
	_, out := finish(t, asStranger(t, cmd))
	if strings.Count(out, "envcheck: PASS") != 64 || strings.Count(out, started) != 64 || strings.Count(out, "\n") != 128 {
		t.Error(out)
	}
}

// At some limit on the way, there is room for the check and none for the process that asks the driver.
func TestNoLimitOnThreadsStopsTheJob(t *testing.T) {
	_, shell := node(t)
	for _, limit := range []int{1, 4, 8, 10, 12, 14, 24} {
		want := outcome{line: fmt.Sprintf(`ulimit -u %d; exec "$0" run --timeout 1m --python py -- ./job`, limit), code: 7, ran: true}
		if out := want.check(t, asStranger(t, shell(t, want.line))); strings.Count(out, "\n") != 2 {
			t.Errorf("%s:\n%s", want.line, out)
		}
	}
}

func TestLittleAddressSpace(t *testing.T) {
	_, shell := node(t)
	const below = `ulimit -v 300000; "$0" `
	noRoom := []string{"no room under ulimit -v 300000", "needs 1000000"}
	for _, c := range []outcome{
		{`ulimit -v 8000000; "$0" run --python py -- ./job`, 7, true, []string{"WARN"}},
		{`ulimit -v 1000000 -s 500000; GOMAXPROCS=128 "$0" run --python py -- ./job`, 7, true, []string{"WARN"}},
		{below + "--python py", 2, false, noRoom},
		{below + "run --python py -- ./job a", 7, true, append(noRoom, started+" a")},
		{below + "run -v ./job -- unknown", 7, true, append(noRoom, started+" -- unknown")},
		{below + "run --fail-on warning,unknown -- ./job", 125, false, noRoom},
		{below + "run -- ./absent", 127, false, noRoom},
	} {
		c.check(t, shell(t, c.line))
	}
}
