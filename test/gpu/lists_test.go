//go:build gpu && linux

package gpu

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

//go:embed testdata/stagings
var lists embed.FS

const listFolder = "testdata/stagings"

// onlyWarned has the stagings that fail although the facts cannot prove it. The rule must still warn.
var onlyWarned = map[string]struct{ rule, why string }{
	"script-port-taken": {"nccl-network", "with no launcher, the ranks may meet elsewhere than on MASTER_PORT"},
	"shm-64m-loader":    {"shared-memory", "what the workers need depends on the size of a batch"},
	"shm-1m-workers":    {"shared-memory", "what the workers need depends on the size of a batch"},
}

// row is a line that the harness prints.
type row struct {
	job      outcome
	refused  bool
	findings []string
	jobError string
}

func TestLists(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("these stagings need root, for their mount namespaces")
	}
	in := findInstallation(t)
	for _, list := range []string{"faults", "shapes"} {
		t.Run(list, func(t *testing.T) {
			truth, rows := readTruth(t, list), runList(t, in, list)
			recorded := "staging\tjob_alone\tits_error\n"
			for _, name := range slices.Sorted(maps.Keys(rows)) {
				r := rows[name]
				recorded += fmt.Sprintf("%s\t%s\t%s\n", name, r.job, r.jobError)
				t.Run(name, func(t *testing.T) { r.judge(t, name, truth[name]) })
				delete(truth, name)
			}
			save(t, list+".tsv", []byte(recorded))
			if len(truth) > 0 {
				t.Errorf("no result for %v", slices.Sorted(maps.Keys(truth)))
			}
		})
	}
}

// judge holds the gate to what the job really did, so that a wrong truth hides nothing.
func (r row) judge(t *testing.T, name string, truth outcome) {
	t.Logf("the job %s; refused: %t %v %s", r.job, r.refused, r.findings, r.jobError)
	if r.job != truth {
		t.Errorf("the job %s, but the truth file says %q", r.job, truth)
	}
	excuse, excused := onlyWarned[name]
	switch {
	case r.job == runs && r.refused:
		t.Error("a job that runs was refused")
	case strings.HasPrefix(name, "healthy-") && len(r.findings) > 0:
		t.Error("a healthy job must get no warning")
	case r.job == runs || r.refused:
	case !excused:
		t.Error("a job that fails was started")
	case !slices.Contains(r.findings, "warning["+excuse.rule+"]"):
		t.Errorf("the job may be started, since %s, but %s must warn", excuse.why, excuse.rule)
	}
}

func readTruth(t *testing.T, list string) map[string]outcome {
	text, err := lists.ReadFile(listFolder + "/" + list + ".tsv")
	must(t, err)
	truth := map[string]outcome{}
	for _, fields := range columns(t, text, 3)[1:] {
		truth[fields[0]] = outcome(fields[1])
	}
	return truth
}

func runList(t *testing.T, in installation, list string) map[string]row {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, lists))
	s := newScene(t, in, set("PATH", filepath.Dir(in.Python)+":"+os.Getenv("PATH")))
	cmd := s.command("bash", filepath.Join(folder, listFolder, list+".sh"), cmp.Or(os.Getenv("ENVCHECK_BINARY"), "bin/envcheck"))
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	must(t, err)
	rows := map[string]row{}
	for _, fields := range columns(t, out, 5) {
		rows[fields[0]] = row{job: outcome(fields[1]), refused: fields[2] == "refuses", findings: strings.Fields(fields[3]), jobError: fields[4]}
	}
	return rows
}

// columns splits each line at its tabs. The last of the n columns may hold more of them.
func columns(t *testing.T, text []byte, n int) (lines [][]string) {
	for line := range strings.Lines(string(text)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", n)
		if len(fields) != n {
			t.Fatalf("%q does not have %d columns", line, n)
		}
		lines = append(lines, fields)
	}
	return lines
}
