//go:build gpu && linux

package gpu

import (
	"bufio"
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"

	"envcheck/matrix/finding"
)

// The scripts are embedded, so that `go test -c` gives a binary for a machine without Go.
var (
	//go:embed testdata/job.py
	jobScript string
	//go:embed testdata/occupy.py
	occupyScript string
)

// trial is what happened under one staging.
type trial struct {
	job       outcome
	jobStderr []byte
	check
}

// check is one run of envcheck.
type check struct {
	exit   int
	json   []byte
	report finding.Report
}

func (tr trial) agrees() bool {
	return tr.job == runs && tr.exit == 0 || tr.job == fails && tr.exit == 1
}

func TestEnvcheckFailsExactlyWhereTheJobDoes(t *testing.T) {
	in := findInstallation(t)
	trials := make([]trial, len(stagings))
	// A staging that fills the GPU must have it alone. Its job imports meanwhile.
	var all, sharing sync.WaitGroup
	var alone sync.Mutex
	for _, st := range stagings {
		if st.freeMiB == 0 {
			sharing.Add(1)
		}
	}
	slots := make(chan struct{}, sharers(t, in))
	for i, st := range stagings {
		all.Go(func() {
			if st.freeMiB == 0 {
				slots <- struct{}{}
				defer func() { <-slots; sharing.Done() }()
			}
			t.Run(st.name, func(t *testing.T) {
				s := newScene(t, in, st.stage)
				if st.freeMiB > 0 {
					first, _, _ := strings.Cut(os.Getenv(visibleDevices), ",")
					set(visibleDevices, cmp.Or(first, "0"))(s)
				}
				finishJob := s.startJob()
				if st.freeMiB > 0 {
					sharing.Wait()
					alone.Lock()
					defer alone.Unlock()
					defer s.occupy(st.freeMiB)()
				}
				tr := &trials[i]
				tr.check = s.envcheck()
				tr.job, tr.jobStderr = finishJob()
				s.judge(st, *tr)
				s.explain(*tr)
			})
		})
	}
	all.Wait()
	printTable(trials)
}

// judge holds what is asked of every trial.
func (s *scene) judge(st staging, tr trial) {
	save(s.t, st.name+".stderr", tr.jobStderr)
	save(s.t, st.name+".json", tr.json)
	if !tr.agrees() {
		s.t.Errorf("the job %s, and envcheck exits %d; the job's last words: %s", tr.job, tr.exit, lastLine(tr.jobStderr))
	}
	if strings.HasPrefix(st.name, "nothing") && tr.job != runs {
		s.t.Errorf("the job fails with no fault staged, so the other trials show nothing:\n%s", tr.jobStderr)
	}
}

func TestSmoke(t *testing.T) {
	in := findInstallation(t)
	for name, failingStep := range map[string]string{
		"nothing": "", "hollow-libstdcxx": "import", "stub-libcuda": "CUDA start-up", "force-ptx-jit": "matmul",
		"hollow-libcudnn_graph": "convolution",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			st := stagings[slices.IndexFunc(stagings, func(st staging) bool { return st.name == name })]
			c := newScene(t, in, st.stage).envcheck("--smoke")
			save(t, "smoke-"+name+".json", c.json)
			outcomes := c.report.Environment.Smoke
			if len(outcomes) == 0 || outcomes[0].Skipped != "" {
				t.Fatalf("the smoke test did not run: %+v", outcomes)
			}
			step := ""
			if failure := outcomes[0].Failure; failure != nil {
				step = failure.Step
				t.Logf("%s: %s (%s)", step, failure.Error, errorRules(c.report))
			}
			if step != failingStep || c.exit != min(len(failingStep), 1) {
				t.Errorf("exit %d and failing step %q, want %q", c.exit, step, failingStep)
			}
		})
	}
}

// sharers returns how many jobs fit on the GPU at once.
func sharers(t *testing.T, in installation) int {
	const jobMiB, most = 3072, 12
	for _, gpu := range newScene(t, in, nil).envcheck().report.Environment.GPUs {
		if gpu.Visible && gpu.FreeMiB != nil {
			return min(max(*gpu.FreeMiB/jobMiB, 1), most)
		}
	}
	t.Fatal("this test needs an NVIDIA GPU")
	return 0
}

func (s *scene) envcheck(args ...string) check {
	cmd := s.command(cmp.Or(os.Getenv("ENVCHECK_BINARY"), "bin/envcheck"), append(args, "--python", s.Python, "--format", "json")...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	c := check{exit: cmd.ProcessState.ExitCode(), json: out}
	if jsonErr := json.Unmarshal(out, &c.report); jsonErr != nil {
		s.t.Fatalf("%s gave no report: %v", cmd, cmp.Or(err, jsonErr))
	}
	return c
}

// startJob lets the job import. It uses the GPU once finish is called.
func (s *scene) startJob() (finish func() (outcome, []byte)) {
	var stderr bytes.Buffer
	cmd := s.command(s.Python, "-c", jobScript)
	cmd.Stdout, cmd.Stderr = &stderr, &stderr // cuDNN complains on standard output
	release := s.startHeld(cmd)
	return func() (outcome, []byte) {
		if release() != nil {
			return fails, stderr.Bytes()
		}
		return runs, stderr.Bytes()
	}
}

// occupy has another process take all but freeMiB of the GPU's memory.
func (s *scene) occupy(freeMiB int) (vacate func()) {
	cmd := s.command(s.Python, "-c", occupyScript, strconv.Itoa(freeMiB))
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	must(s.t, err)
	release := s.startHeld(cmd)
	left, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		s.t.Fatalf("filling the GPU: %v", release())
	}
	s.t.Logf("%s MiB are free", strings.TrimSpace(left))
	return func() { must(s.t, release()) }
}

// startHeld starts a program that waits for the end of its input. release ends that, and waits for the program.
func (s *scene) startHeld(cmd *exec.Cmd) (release func() error) {
	stdin, err := cmd.StdinPipe()
	must(s.t, err)
	must(s.t, cmd.Start())
	return func() error {
		stdin.Close()
		return cmd.Wait()
	}
}

func save(t *testing.T, name string, content []byte) {
	if folder := os.Getenv("ENVCHECK_GPU_OUT"); folder != "" {
		must(t, os.MkdirAll(folder, 0o755))
		must(t, os.WriteFile(filepath.Join(folder, name), content, 0o644))
	}
}

func printTable(trials []trial) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "staged\tas measured\tthe job\tenvcheck\terrors\tagree")
	agreed, failed, asMeasured := 0, 0, 0
	for i, tr := range trials {
		st, agreement := stagings[i], "NO"
		if tr.agrees() {
			agreed, agreement = agreed+1, "yes"
		}
		if tr.job == fails {
			failed++
		}
		if tr.job == st.measured {
			asMeasured++
		}
		fmt.Fprintf(table, "%s\t%s\t%s\texit %d\t%s\t%s\n", st.name, st.measured, cmp.Or(tr.job, "not run"), tr.exit, errorRules(tr.report), agreement)
	}
	table.Flush()
	fmt.Printf("envcheck agrees with the job on %d of %d. The job fails on %d, and does as measured on %d.\n", agreed, len(trials), failed, asMeasured)
}

func errorRules(report finding.Report) string {
	var rules []string
	for _, f := range report.Findings {
		if f.Severity == finding.Error {
			rules = append(rules, f.Rule)
		}
	}
	return cmp.Or(strings.Join(rules, ","), "-")
}

func lastLine(text []byte) []byte {
	text = bytes.TrimSpace(text)
	return text[bytes.LastIndexByte(text, '\n')+1:]
}
