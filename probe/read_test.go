package probe

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"envcheck/probe/env"
)

const listingsFolder = "../testdata/listings"

// summarise gives each fact a line: its source's line number, then the fields that are set.
func summarise(e env.Environment) []string {
	var lines []string
	add := func(source string, fields ...string) {
		_, number, _ := strings.Cut(source, ":")
		lines = append(lines, strings.Join(strings.Fields(number+" "+strings.Join(fields, " ")), " "))
	}
	if e.Platform != nil {
		add(e.Platform.Source, e.Platform.OS, e.Platform.Arch)
	}
	if e.Python != nil {
		add(e.Python.Source, "Python", e.Python.Version)
	}
	for _, p := range e.Packages {
		fromSource := map[bool]string{true: "source"}[p.FromSource]
		add(p.Source, p.Name, p.Version, p.Range, p.Local, p.CUDA, string(p.Installer), p.Build, p.Channel, strings.Join(p.Indexes, " "), fromSource)
	}
	for _, p := range e.Problems {
		add(p.Source, "problem", p.Subject)
	}
	return lines
}

func mustRead(t testing.TB, content string) Input {
	t.Helper()
	in, err := Read("in", strings.NewReader(content), ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func listingText(t testing.TB, name string) string {
	t.Helper()
	raw, err := os.ReadFile(filepath.Join(listingsFolder, name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(raw), "\r\n", "\n")
}

// listings holds each sample's format, then its facts.
var listings = map[string][]string{
	"conda-list.txt": {
		"conda list", "7 linux amd64", "9 Python 3.10.13", "4 libgcc-mutex 0.1 conda main", "5 apex 0.1 pip source",
		"6 cuda-nvcc 11.8.89 conda 0 nvidia/label/cuda-11.8.0", "7 ld-impl-linux-64 2.38 conda h1181459_1 pkgs/main",
		"8 openssl 1.1.1w conda h7f8727e_0", "10 torch 2.0.1 conda py3.10_cuda11.8_cudnn8.7.0_0 pytorch", "11 torch 2.1.0 cu121 pip",
	},
	"conda-list-old.txt": {
		"conda list", "1 windows", "3 Python 3.6.5", "4 torch 0.4.1 conda py36_cuda90_cudnn7he774522_1 pytorch", "5 torchvision 0.2.1 pip",
	},
	"micromamba-list.txt": {"conda list", "5 Python 3.12.8", "6 torch 2.5.1 conda cuda126_mkl_py312_h968936e_310 conda-forge"},
	"conda-export.txt": {
		"conda list --export", "1 windows amd64", "3 Python 3.9.18", "2 numpy 1.24.3 pip", "4 torch 1.12.1 conda py3.9_cuda11.3_cudnn8_0",
	},
	"conda-explicit.txt": {
		"conda list --explicit", "3 linux arm64", "3 Python 3.11.9", "2 efficientnet-pytorch 0.7.1 conda pyhd8ed1ab_1 conda-forge",
		"4 torch 2.4.0 conda cuda120_py311h1234567_300 conda-forge", "5 x264 1!164.3095 conda h4e544f5_2 conda-forge",
		"6 einops 0.8.0 pip https://pypi.example.org/einops-0.8.0-py3-none-any.whl",
	},
	"conda-list.json":      {"conda list --json", "2 darwin arm64", "2 torch 2.2.0 conda py3.9_0 pytorch", "4 timm 0.9.2 pip"},
	"micromamba-list.json": {"conda list --json", "4 linux amd64", "4 torch 2.6.0 conda cpu_mkl_py312_h1234567_100 conda-forge"},
	"pip-freeze.txt": {
		"pip freeze", "7 linux amd64", "1 apex pip source", "2 distro-info 0.23ubuntu1 pip", "3 flash-attn pip source", "5 mmcv 1.7.2 pip source",
		"7 torch 2.1.0 cu118 pip https://pypi.example.org/whl/cu118/torch-2.1.0%2Bcu118-cp310-cp310-linux_x86_64.whl",
		"8 torchvision 0.16.0 cu118 pip",
	},
	"pip-freeze-conda.txt": {"pip freeze", "1 linux amd64", "1 numpy 1.26.4", "2 sympy", "3 torch 2.0.1"},
	"pip-list.txt": {
		"pip list", "4 windows", "3 detectron2 0.6 pip source", "4 pywin32 306 pip", "5 tensorrt 8.6.1 pip", "6 torch 2.4.0 cu124 pip",
	},
	"pip-list-legacy.txt": {"pip list", "1 apex 0.1 pip source", "2 torch 0.4.0 pip"},
	"pip-list.json":       {"pip list --format json", "1 mkl-fft 1.3.8", "1 torch 2.3.0 source"},
	"uv-pip-list.txt":     {"pip list", "5 linux", "4 torch 2.7.1 pip", "5 triton 3.3.1 pip"},
}

func wide(order unicode.Endianness) func(string) string {
	return func(s string) string {
		saved, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
		return saved
	}
}

func TestReadListingsHoweverSaved(t *testing.T) {
	prefixed := func(prefix string) func(string) string {
		return func(s string) string { return prefix + strings.ReplaceAll(s, "\n", "\n"+prefix) }
	}
	replaced := func(from, to string) func(string) string {
		return func(s string) string { return strings.ReplaceAll(s, from, to) }
	}
	ways := map[string]func(string) string{
		"clean": prefixed(""), "BOM": func(s string) string { return "\ufeff" + s }, "no last newline": strings.TrimSpace,
		"UTF-16LE": wide(unicode.LittleEndian), "UTF-16BE": wide(unicode.BigEndian),
		"CRLF": replaced("\n", "\r\n"), "CR": replaced("\n", "\r"), "tabs": replaced("  ", "\t"),
		"NBSP": replaced(" ", "\u00a0"), "Latin-1": replaced(" ", "\xa0"), "full-width colons": replaced(":", "："),
		"colour": prefixed("\x1b[1;32m"), "indented": prefixed("    "), "quoted": prefixed("> > "),
		"GitHub": prefixed("2025-01-02T03:04:05.6789012Z "), "gh": prefixed("test\tList packages\t2025-01-02T03:04:05.6789012Z "),
		"Jenkins": prefixed("[2025-01-02T03:04:05.678Z] "), "docker in CI": prefixed("03:04:05 #12 0.523 "),
		"fence and prompt": func(s string) string { return s + "```\n(base) me@box:~/work$ \n" },
	}
	for name, want := range listings {
		for way, save := range ways {
			t.Run(name+"/"+way, func(t *testing.T) {
				in := mustRead(t, save(listingText(t, name)))
				if diff := cmp.Diff(want, append([]string{in.Format}, summarise(in.Environment)...)); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestReadLogAsPowerShellSavesIt(t *testing.T) {
	const line = "caf\u00e9: CUDA out of memory"
	saved := wide(unicode.LittleEndian)("a\r\n" + line)
	if log, err := ReadLog("in", strings.NewReader(saved), ReadOptions{}); err != nil || len(log.Errors) != 1 || log.Errors[0].Text != line {
		t.Errorf("got %+v, %v", log.Errors, err)
	}
}

func TestReadFragments(t *testing.T) {
	for content, want := range map[string][]string{
		"Paquets install\xe9s\nPackage  Version\ntorch    2.0.1": {"3 torch 2.0.1 pip", "1 problem paquets"},
		"torch==1.4.0+cu92": {"1 torch 1.4.0 cu92 pip"},
		"```console\n$ pip freeze\nTorch == 2.0.0  # pinned\n```":                {"3 torch 2.0.0 pip"},
		"$ pip list | grep torch\ntorch      1.9.0":                              {"2 torch 1.9.0"},
		"pytorch 1.7.0 py3.8_cpu_0 pytorch":                                      {"1 torch 1.7.0 conda py3.8_cpu_0 pytorch"},
		"cuda90   1.0   0\nripgrep   12.1   0":                                   {"1 cuda90 1.0 conda 0", "2 ripgrep 12.1 conda 0"},
		"pytorch/linux-64::pytorch==1.7.0=py3.8_cpu_0":                           {"1 linux amd64", "1 torch 1.7.0 conda py3.8_cpu_0 pytorch"},
		"appnope==0.1.4\ntriton==3.0.0":                                          {"1 appnope 0.1.4 pip", "2 triton 3.0.0 pip"},
		"six==1.16.0\ntqdm==two":                                                 {"1 six 1.16.0 pip", "2 problem tqdm"},
		"six=1.16.0=py_0\ntqdm=1.7.0":                                            {"1 six 1.16.0 conda py_0", "2 problem tqdm"},
		"Package Version\nsix 1.16.0\ntqdm":                                      {"2 six 1.16.0 pip", "3 problem tqdm"},
		"Package Version Location Installer\ntorch 2.0.1 /e/site-packages conda": {"2 torch 2.0.1"},
		`[{"name":" six ","version":"1"},{"name":"tqdm","version":2}]`:           {"1 six 1 pip", "1 problem tqdm"},
	} {
		if diff := cmp.Diff(want, summarise(mustRead(t, content).Environment)); diff != "" {
			t.Errorf("%q: %s", content, diff)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	report := func(facts string) string { return `{"schema": 1, "environment": {` + facts + `}}` }
	for content, want := range map[string]string{
		"":                                      "in: it is empty; accepted: ",
		"\ufeff \r\n":                           "in: it is empty",
		"\x7fELF\x02\x01\x00\x00x":              "in: damaged ELF file",
		"a\x00=\x00=\x001\x00":                  "in: it has NUL bytes; if it is text, save it as UTF-8",
		"lunch 1.7 is installed":                `in: not a format that envcheck reads (line 1 is "lunch 1.7 is installed"); accepted: `,
		"six==1.16.0\ntorch==2..4":              `in:2: cannot read "torch==2..4"`,
		"# packages in environment at /e:\n#\n": "in: it lists no packages",
		"[]":                                    "in: it lists no packages",
		"[\n{\"name\": \"torch\",\n":            "in:2: malformed JSON",
		strings.Repeat("a==1\n", 100_001):       "more than 100000 entries",
		strings.Repeat("\n", 1_000_001):         "more than 1000000 lines",
		`{"schema": 2, "environment": 3}`:       "upgrade envcheck",
		`{"schema": "1"}`:                       "must be a whole number",
		report(`"python": {"basis": "guess"}`):  `the basis "guess"`,
		report(`"packages": [{"name": "a", "installer": "npm"}]`):  "packages[0].installer",
		`{"schema": 1, "plans": []}`:                               `no "environment"`,
		report("") + "\n" + report(""):                             "in:2: more follows",
		report(`"driver": {"version": 535.1}`):                     "environment.driver.version must be a string, found number",
		report(`"driver": {"version": "new"}`):                     `environment.driver.version: "new" is not a version`,
		report(`"gpus": [{"capability": "86"}]`):                   "gpus[0].capability",
		report(`"packages": [{"version": "1"}]`):                   "packages[0].name is missing",
		report(`"packages": [{"name": "torch", "cuda": "cu118"}]`): "packages[0].cuda",
	} {
		if _, err := Read("in", strings.NewReader(content), ReadOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", content, err, want)
		}
	}
}

func TestReadFileRefuses(t *testing.T) {
	folder := t.TempDir()
	huge := filepath.Join(folder, "huge")
	if err := os.WriteFile(huge, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(huge, maxInputMiB<<20+1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{folder: "a folder", huge: "64 MiB", filepath.Join(folder, "absent"): "no such file"} {
		_, err := ReadFile(path, ReadOptions{})
		if err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s and %q", err, path, want)
		}
	}
}

func asReport(t testing.TB, e env.Environment) string {
	t.Helper()
	raw, err := json.Marshal(map[string]any{"schema": 1, "environment": e, "added_later": true})
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

func TestReadReport(t *testing.T) {
	want := mustRead(t, listingText(t, "conda-list.txt")).Environment
	want.GPUs = []env.GPU{{Name: "a\u00a0GPU", Capability: "8.6", Memory: env.Memory{FreeMiB: new(0)}}}
	want.Driver = &env.Driver{Version: "535.104.05", State: env.DriverStub}
	want.Variables = map[string]string{"CUDA_VISIBLE_DEVICES": ""}
	in := mustRead(t, asReport(t, want))
	if diff := cmp.Diff(want, in.Environment); diff != "" || !in.Report {
		t.Errorf("report: %v, %s", in.Report, diff)
	}
	if in = mustRead(t, `{"schema": 1, "environment": {"gpus": [{"name": "A100"}]}}`); !in.Environment.GPUs[0].Visible {
		t.Error("a GPU that the report does not hide is hidden")
	}
}

// FuzzRead checks that an error names the input, and that whatever is read can be read back from a report.
func FuzzRead(f *testing.F) {
	for name := range listings {
		f.Add(listingText(f, name))
	}
	f.Add(asReport(f, mustRead(f, "torch==2.0.0").Environment))
	f.Fuzz(func(t *testing.T, content string) {
		in, err := Read("in", strings.NewReader(content), ReadOptions{})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "in:") {
				t.Fatalf("the error does not name the input: %v", err)
			}
			return
		}
		if slices.ContainsFunc(in.Environment.Packages, func(p env.Package) bool { return p.Name == "" }) {
			t.Fatal("a package has no name")
		}
		mustRead(t, asReport(t, Redact(in.Environment)))
	})
}

func BenchmarkRead(b *testing.B) {
	for format, row := range map[string]string{
		"conda list": "package-%-17d 1.2.3            py38h7b6447c_0    conda-forge\n", "pip freeze": "package-%d==1.2.3\n",
	} {
		for _, size := range []int{140, 14_000} {
			var content strings.Builder
			for i := range size {
				fmt.Fprintf(&content, row, i)
			}
			b.Run(fmt.Sprintf("%s/%d", format, size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					mustRead(b, content.String())
				}
			})
		}
	}
}
