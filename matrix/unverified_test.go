package matrix_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"envcheck/matrix"
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/tables"
)

// In each site file, @ stands where the row under test names its source. The stack fails for that row's key alone.
var doubts = []struct{ row, keys, site, stack string }{
	{"Architecture", "min_cuda", `architecture = [{capability="8.0", family="A", min_cuda="12.8", @}]`, "torch==2.4.0+cu121 gpu:A100"},
	{"Architecture", "last_cuda", `architecture = [{capability="8.0", family="A", last_cuda="11.8", @}]`, "torch==2.4.0+cu121 gpu:A100"},
	{"Architecture", "first_driver", `architecture = [{capability="8.0", family="A", first_driver="570", @}]`, "gpu:A100 driver:550.54"},
	{"Architecture", "last_driver", `architecture = [{capability="8.0", family="A", last_driver="470", @}]`, "gpu:A100 driver:550.54"},
	{"CUDA", "min_driver", `cuda = [{version="12.1", min_driver="560", @}]`, "torch==2.4.0+cu121 gpu:A100 driver:550.54"},
	{"CUDA", "min_windows_driver", `cuda = [{version="12.1", min_driver="525", min_windows_driver="560", @}]`, "torch==2.4.0+cu121 gpu:A100 driver:551.23 os:windows"},
	{"CUDA", "ptx", `cuda = [{version="12.2", min_driver="525", ptx="9.0", runtime="12", @}]`, "tensorflow==2.15.0 gpu:H100 driver:550.54"},
	{"Driver", "ptx", `driver = [{branch="550", cuda="12.4", ptx="7.0", @}]`, "tensorflow==2.15.0 gpu:H100 driver:550.54"},
	{"CuDNN", "versions capability", `cudnn = [{versions="8", capability="9.0", @}]`, "tensorflow==2.15.0 gpu:A100 cudnn:8.9.2"},
	{"Package", "same_cuda", `package.addon = {role="companion", host="torch", same_cuda=[["", "major"]], @}`, "torch==2.4.0+cu121 addon==1+cu118"},
	{"Need", "ranges", `package.torch.needs = [{on="python", ranges=[["", "3.8"]], @}]`, "torch==2.4.0+cu121 python:3.11"},
	{"Need", "ranges", `package.torch.needs = [{on="gpu", ranges=[["", "9.0"]], @}]`, "torch==2.4.0+cu121 gpu:A100"},
	{"Need", "ranges", `package.torch.needs = [{on="numpy", ranges=[["", "<2"]], @}]`, "torch==2.4.0+cu121 numpy==2.0.0"},
	{"Need", "ranges", `package.torchvision.needs = [{on="torch", ranges=[["", "1.9"]], @}]`, "torch==2.4.0+cu121 torchvision==0.19.0+cu121"},
	{"Need", "ranges", `package.torchvision.needs = [{on="cuda", ranges=[["", "11"]], @}]`, "torch==2.4.0+cu121 torchvision==0.19.0+cu121"},
	{"Need", "ranges", `package.libcublas.needs = [{on="cuda", ranges=[["", "11"]], @}]`, "torch=2.5.1=cuda126_py311=conda-forge libcublas=12.6=0=conda-forge"},
	{"Build", "cuda", framework(`cuda="10.2"`), "net==1 gpu:A100"},
	{"Build", "cuda", framework(`cuda="13.0"`), "net==1 driver:550.54"},
	{"Build", "cuda", framework(`cuda="cpu"`), "net==1 gpu:A100"},
	{"Build", "cuda", framework(`cuda="12.1"`) + `package.addon = {role="companion", host="net", same_cuda=[["", "major"]]}`, "net==1 addon==1+cu118"},
	{"Build", "cuda", framework(`cuda="12.1"`) + `bug = [{id="b", severity="error", package="net", cuda="12.1", summary="s", trigger="t", workaround="w", source="a b"}]`, "net==1"},
	{"Build", "cubins cuda", framework(`cuda="12.1", cubins="7.0"`), "net==1 gpu:A100"},
	{"Build", "ptx", framework(`cuda="12.8", cubins="7.0", ptx="7.0"`), "net==1 gpu:A100 driver:550.54"},
	{"Build", "cudnn runtime cudnn_from", framework(`cuda="12.1", cudnn="9.1", runtime="system"`), "net==1 cudnn:8.9.2"},
	{"Build", "runtime cudnn_from", framework(`cuda="12.1", cudnn="9", runtime="system"`), "net==1 cudnn:9.20.0 gpu:V100"},
	{"Build", "cuda runtime loads", framework(`cuda="12.1", runtime="system", loads="12.1"`), "net==1 cuda:12.4"},
	{"Build", "abi", `package.torch.builds = [{cuda="12.1", versions="2.4.0", abi="cxx11", @}]`, "torch==2.4.0+cu121 flash-attn==2.6.3+cu123torch2.4cxx11abifalse require:flash-attn"},
	{"Build", "pypi", `package.net = {role="framework", builds=[{cuda="10.2", pypi=true, @}, {cuda="12.1", source="a b"}]}`, "net==1 gpu:A100"},
}

func framework(build string) string {
	return `package.net = {role="framework", builds=[{` + build + ", pypi=true, @}]}\n"
}

func loadSite(t *testing.T, site, unverified string) (*matrix.Matrix, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "site.toml")
	text := "schema = 1\n" + strings.Replace(site, "@", `source="a b", unverified="`+unverified+`"`, 1)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return matrix.Load(path)
}

func TestAnUnverifiedKeyCausesNoError(t *testing.T) {
	// These give warnings at most. The container runtime's check alone reads a driver's cuda, and skips one in doubt.
	tested := map[string]bool{"Architecture first_nvcc": true, "CUDA max_gcc": true, "Driver cuda": true}
	for _, c := range doubts {
		for _, key := range append(strings.Fields(c.keys), "") {
			tested[c.row+" "+key] = true
			m, err := loadSite(t, c.site, key)
			if err != nil {
				t.Fatal(err)
			}
			e, options := scenario(t, m, c.stack)
			if key != "" {
				options.Require = nil // a demand makes an error of a warning
			}
			report, err := m.Check(e, options)
			if err != nil || (report.Verdict == finding.Fail) != (key == "") || !strings.Contains(outcome(report), ":") {
				t.Errorf("%s\nwith %q unverified, %s gives %q (%v)", c.site, key, c.stack, outcome(report), err)
			}
		}
	}
	for row, keys := range tables.MayBeUnverified {
		for _, key := range keys.List() {
			if !tested[row+" "+key] {
				t.Errorf("no case shows that %s of a %s is heeded as unverified", key, row)
			}
		}
	}
}

func TestAKeyThatTheRulesTakeAsCertainCannotBeUnverified(t *testing.T) {
	for key, site := range map[string]string{
		"capability": `gpu = [{names=["X1"], capability="8.0", @}]`,
		"tegra":      `architecture = [{capability="8.0", family="A", tegra=true, @}]`,
		"versions":   framework(`cuda="12.1", versions="1"`),
	} {
		if _, err := loadSite(t, site, key); err == nil || !strings.Contains(err.Error(), "false error") {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
