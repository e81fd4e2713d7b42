package python

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"envcheck/probe/internal/host"
	"envcheck/probe/internal/host/hosttest"
)

const (
	site      = "/py/lib/python3.11/site-packages/"
	userSite  = "/home/.local/lib/python3.11/site-packages/"
	torchMeta = "/py/conda-meta/pytorch-2.1.0-py3.11_cuda11.8_0.json"
)

func wheel(dir, stem, installer string) files {
	return files{dir + stem + ".dist-info/METADATA": "", dir + stem + ".dist-info/INSTALLER": installer + "\n"}
}

func torch(dir, version, cuda string) files {
	return files{dir + "torch/version.py": fmt.Sprintf("__version__ = '%s'\ncuda: Optional[str] = %s\nhip = None\n", version, cuda)}
}

func summary(result Result) []string {
	var lines []string
	for _, p := range result.Packages {
		words := append([]string{p.Name, p.Version, p.Local, p.CUDA, string(p.Installer), p.Channel}, p.Indexes...)
		if p.FromSource {
			words = append(words, "source")
		}
		if p.Shadowed {
			words = append(words, "shadowed", p.Path+"/")
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	for _, problem := range result.Problems {
		lines = append(lines, "!"+problem.Subject+": "+problem.Cause)
	}
	return lines
}

func TestPackages(t *testing.T) {
	record := func(rest string) files {
		return files{torchMeta: `{"channel": "https://conda.example.org/t/secret/pytorch/linux-64"` + rest + "}"}
	}
	const (
		listed      = `, "files": ["lib/python3.11/site-packages/torch-2.1.0.dist-info/INSTALLER", "lib/python3.11/site-packages/torch/nn.py"]`
		condaTorch  = "torch 2.1.0 11.8 conda pytorch"
		condaLoses  = "torch 2.1.0 conda pytorch shadowed " + site
		pipTorch    = "torch 2.1.0 cu121 12.1 pip"
		sourceTorch = "torch 2.6.0a0 git1 12.4 pip source"
		directURL   = site + "torch-2.1.0.dist-info/direct_url.json"
	)
	pipMetadata, pipFiles, condaFiles := wheel(site, "torch-2.1.0", "pip"), torch(site, "2.1.0+cu121", "'12.1'"), torch(site, "2.1.0", "'11.8'")
	project := torch("/src/", "2.6.0a0+git1", "'12.4'")
	project["/src/torch.egg-info/PKG-INFO"] = "Name: torch\r\nVersion: 2.6.0a0+git1\r\n"
	for _, c := range []struct {
		name  string
		files []files
		want  []string
	}{
		{"wheel", []files{pipMetadata, pipFiles}, []string{pipTorch}},
		{"CPU", []files{pipMetadata, torch(site, "2.1.0+cpu", "None")}, []string{"torch 2.1.0 cpu cpu pip"}},
		{"three-part CUDA, no metadata", []files{torch(site, "1.0.1", `"9.2.148"`)}, []string{"torch 1.0.1 9.2"}},
		{"ROCm", []files{pipMetadata, {site + "torch/version.py": "__version__ = '2.1.0'\ncuda = None\nhip = '5.6.31061-8c7'"}}, []string{"torch 2.1.0 rocm5.6 pip"}},
		{"no CUDA from a tag", []files{wheel(site, "torch-2.1.0+cu118", "uv")}, []string{"torch 2.1.0 cu118 pip"}},
		{"names", []files{{
			site + "Foo.Bar-1.0-py3.11.egg-info": "", site + "plain.egg-info/PKG-INFO": "Version: 2", site + "old-style-3.1.egg-info/": "",
			site + "e.pth": "./z-4.0-py3.11.egg", site + "z-4.0-py3.11.egg": "zip", site + "inactive-1.0.egg/": "",
		}}, []string{"foo-bar 1.0 pip", "old-style 3.1 pip", "plain 2 pip", "z 4.0 pip"}},
		{"stale metadata of a later release", []files{pipMetadata, wheel(site, "torch-2.4.0", "pip"), pipFiles}, []string{pipTorch}},
		{"stale metadata, no version file", []files{wheel(site, "six-1.9", "pip"), wheel(site, "six-1.16", "pip")}, []string{"six 1.16 pip"}},
		{"wheel from a URL", []files{pipMetadata, pipFiles, {directURL: `{"url": "https://me:secret@pypi.example.org/t.whl", "archive_info": {}}`}},
			[]string{pipTorch + " https://pypi.example.org/t.whl"}},
		{"from a repository", []files{pipMetadata, pipFiles, {directURL: `{"url": "https://example.org/t", "vcs_info": {}}`}}, []string{pipTorch + " source"}},

		{"one conda install", []files{record(""), wheel(site, "torch-2.1.0", "conda"), condaFiles, {directURL: `{"url": "file:///work", "dir_info": {}}`}}, []string{condaTorch}},
		{"conda with egg-info", []files{record(""), condaFiles, {site + "torch-2.1.0-py3.11.egg-info/PKG-INFO": ""}}, []string{condaTorch}},
		{"conda build by another version", []files{record(""), wheel(site, "torch-2.1.0a0+fb5", "conda"), torch(site, "2.1.0a0+fb5", "'11.8'")}, []string{condaTorch}},
		{"conda build that says pip", []files{record(fmt.Sprintf(`%s, "sha256": "%x"`, listed, sha256.Sum256([]byte("pip\n")))), pipMetadata, condaFiles}, []string{condaTorch}},
		{"pip over conda, same version", []files{record(listed), pipMetadata, pipFiles}, []string{pipTorch, condaLoses}},
		{"pip over conda, both recorded", []files{record(""), {site + "torch-2.1.0-py3.11.egg-info/PKG-INFO": ""}, pipMetadata, pipFiles}, []string{pipTorch, condaLoses}},
		{"conda over pip", []files{record(""), wheel(site, "torch-2.1.0", "conda"), wheel(site, "torch-2.4.0", "pip"), condaFiles},
			[]string{condaTorch, "torch 2.4.0 pip shadowed " + site}},
		{"user site over conda", []files{record(""), condaFiles, wheel(userSite, "torch-2.4.0", "pip"), torch(userSite, "2.4.0+cpu", "None")},
			[]string{"torch 2.4.0 cpu cpu pip", condaTorch + " shadowed " + site}},
		{"a library of the same name", []files{{"/py/conda-meta/flat-23.5-h0_0.json": "{}", "/py/conda-meta/python-flat-25.1-pyh0_0.json": "{}"}, wheel(site, "flat-25.1", "conda")},
			[]string{"flat 25.1 conda", "flat 23.5 conda", "python-flat 25.1 conda"}},

		{"develop", []files{project, {site + "torch.egg-link": "/src\n.", site + "easy-install.pth": "/src\n"}}, []string{sourceTorch}},
		{"editable by path", []files{project, pipMetadata, {site + "_torch.pth": "/src", directURL: `{"url": "file:///src", "dir_info": {"editable": true}}`}}, []string{sourceTorch}},
		{"editable by finder", []files{project, pipMetadata, {
			site + "__editable__.torch-2.1.0.pth": "import finder", site + "__editable___torch_2_1_0_finder.py": "MAPPING: dict[str, str] = {'functorch': '/f', 'torch': '/src/torch'}",
		}}, []string{sourceTorch}},
		{"a later copy beats a finder", []files{project, pipMetadata, pipFiles, wheel(userSite, "torch-2.6", "pip"), {
			userSite + "__editable__.torch-2.6.pth": "import finder", userSite + "__editable___torch_2_6_finder.py": "MAPPING = {'torch': '/src/torch'}",
		}}, []string{pipTorch, sourceTorch + " shadowed " + userSite}},

		{"leftovers", []files{pipMetadata, pipFiles, {
			site + "~orch-2.0.0.dist-info/": "", site + "torch-1.0.dist-info/": "", site + "six-bad.dist-info/": "", site + ".dist-info": "", userSite + "torch/__pycache__/": "",
		}}, []string{pipTorch}},
		{"no metadata", []files{{site + "triton-2.1.0.dist-info/": ""}, pipMetadata, pipFiles}, []string{pipTorch, "!triton: it has no METADATA"}},
		{"malformed version", []files{wheel(site, "triton-banana", "pip"), wheel(site, "jax-1..2", "pip")}, []string{`!jax: malformed version "1..2"`, `!triton: malformed version "banana"`}},
		{"malformed version file", []files{pipMetadata, torch(site, "two", "None")}, []string{"torch 2.1.0 pip", `!torch: malformed version "two"`}},
		{"version file is no file", []files{pipMetadata, {site + "torch/version.py/": ""}}, []string{"torch 2.1.0 pip", "!torch: not a regular file"}},
		{"link loop", []files{{site + "jax-1.0.dist-info": "-> jax-1.0.dist-info"}}, []string{"!jax: " + site + "jax-1.0.dist-info/METADATA: more than 40 links in a row"}},
		{"module alone", []files{{site + "torch/__init__.py": ""}}, []string{"!torch: it would be imported, but has no metadata and states no version"}},
		{"pip removed conda's files", []files{record(listed)}, []string{"!torch: it is recorded as installed, but its files are gone"}},
		{"wheel's files removed", []files{pipMetadata, {site + "torch-2.1.0.dist-info/RECORD": "torch/nn.py,,\n"}}, []string{"!torch: it is recorded as installed, but its files are gone"}},
		{"damaged record", []files{{torchMeta: "\x00"}, condaFiles}, []string{"torch 2.1.0 11.8 conda", "!torch: not a JSON object"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := hosttest.New(t, "HOME=/home", append([]files{install("/py", "3.11.7")}, c.files...)...)
			result, err := Probe(t.Context(), h, "/py")
			if got := summary(result); err != nil || !slices.Equal(got, c.want) {
				t.Errorf("got  %q, %v\nwant %q", got, err, c.want)
			}
		})
	}
}

type countingFS struct {
	host.FS
	opens int
}

func (c *countingFS) Open(path string) (host.File, error) {
	c.opens++
	return c.FS.Open(path)
}

func condaPrefix(t testing.TB, packages int) *host.Host {
	all := install("/py", "3.11.7")
	for i := range packages {
		all[fmt.Sprintf("/py/conda-meta/p%d-1.0-py_0.json", i)] = "{}"
		maps.Copy(all, wheel(site, fmt.Sprintf("p%d-1.0", i), "conda"))
		maps.Copy(all, wheel(site, fmt.Sprintf("q%d-2.0", i), "pip"))
	}
	return hosttest.New(t, "", all)
}

func TestOrdinaryPackagesOpenNoFile(t *testing.T) {
	opens := func(packages int) int {
		h := condaPrefix(t, packages)
		counter := &countingFS{FS: h.FS}
		h.FS = counter
		if result, err := Probe(t.Context(), h, "/py"); err != nil || len(result.Packages) != 2*packages {
			t.Fatalf("got %d packages, %v", len(result.Packages), err)
		}
		return counter.opens
	}
	if few, many := opens(1), opens(50); few != many {
		t.Errorf("opened %d files for few packages and %d for many", few, many)
	}
}

func TestCancelledProbeSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := Probe(ctx, condaPrefix(t, 2), "/py")
	if err != nil || len(result.Packages) != 0 || len(result.Problems) != 1 {
		t.Errorf("got %q, %v", summary(result), err)
	}
}
