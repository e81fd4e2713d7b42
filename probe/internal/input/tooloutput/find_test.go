package tooloutput

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func read(t testing.TB, path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func samples(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no samples", err)
	}
	return paths
}

func TestFindInEverySavedForm(t *testing.T) {
	prefixed := func(prefix string) func(string) string {
		return func(s string) string { return prefix + strings.ReplaceAll(s, "\n", "\n"+prefix) }
	}
	for form, save := range map[string]func(string) string{
		"clean":               prefixed(""),
		"quoted":              prefixed("> "),
		"CI":                  prefixed("2026-01-02T03:04:05.6Z "),
		"docker build":        prefixed("#9 1.250 "),
		"colours":             prefixed("\x1b[0;32m"),
		"CRLF":                strings.NewReplacer("\n", "\r\n").Replace,
		"tabs":                strings.NewReplacer("    ", "\t").Replace,
		"non-breaking spaces": strings.NewReplacer(" ", "\u00a0").Replace,
		"full-width colons":   strings.NewReplacer(": ", "：").Replace,
	} {
		for _, path := range samples(t) {
			want := read(t, strings.TrimSuffix(path, ".txt")+".want")
			if diff := cmp.Diff(want, describe(t, save(read(t, path)))); diff != "" {
				t.Errorf("%s, %s:\n%s", path, form, diff)
			}
		}
	}
}

func TestMalformed(t *testing.T) {
	for content, want := range map[string]string{
		"<nvidia_smi_log>\n<gpu>\n</gpus>\n</nvidia_smi_log>\n":   "in:3: nvidia-smi's XML is broken",
		"$ nvidia-smi -q -x\n<nvidia_smi_log>\n<gpu>\n":           "in:3: nvidia-smi's XML is broken",
		"name, driver_version\nT4, 525.60\nT4, 525.60, 1\n":       `in:3: "T4, 525.60, 1" does not fit`,
		"name, driver_version\nT4\n":                              `in:2: "T4" does not fit`,
		"name, driver_version\n":                                  "in:1: nvidia-smi's CSV has a header and no rows",
		"name, driver_version\nT4, 525.60\n\nIt fails, always.\n": "",
		"<html>\n<p>\n": "",
	} {
		if err := Malformed("in", content); (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, path := range samples(f) {
		f.Add(read(f, path))
	}
	f.Fuzz(func(t *testing.T, content string) {
		_ = Malformed("in", content)
		previous := 0
		for _, found := range Find("in", content) {
			if found.First <= previous || found.Last < found.First || found.Last > strings.Count(content, "\n")+1 {
				t.Fatalf("%s has lines %d to %d, after %d", found.Format, found.First, found.Last, previous)
			}
			previous = found.Last
		}
	})
}

// BenchmarkFind includes lines that start a reader and then disappoint it.
func BenchmarkFind(b *testing.B) {
	for name, piece := range map[string]string{
		"prose": "It fails on the first batch.\n", "report": read(b, "testdata/collect-env-conda.txt"),
		"progress": "Collecting torch\n", "labels": "OS: Linux\n---\n", "listing": "[pip3] torch==2.1.0\n",
	} {
		content := strings.Repeat(piece, (1<<20)/len(piece))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				Find("in", content)
			}
		})
	}
}

func TestCSVAsSpreadsheetsSaveIt(t *testing.T) {
	for _, content := range []string{
		"Name,Compute Cap,Driver Version\nTesla T4,7.5,525.60\n", "name\tcompute_cap\tdriver_version\nTesla T4\t7.5\t525.60\n",
		"name;compute_cap;driver_version;\n;;;\n\"Tesla T4\";7.5;525.60;\n",
	} {
		if got := describe(t, content); !strings.HasSuffix(got, "\n  driver 525.60\n  gpu 0 Tesla T4 7.5\n") {
			t.Errorf("%q: got %s", content, got)
		}
	}
}
