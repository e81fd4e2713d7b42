package fuzz

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"envcheck/probe"
)

const site = "py/lib/python3.11/site-packages/"

func FuzzPythonFiles(f *testing.F) {
	f.Add("Name: torch\nVersion: 2.1.0\n", "__version__ = '2.1.0+cu121'\ncuda: Optional[str] = '12.1'\nhip = None\n",
		`{"channel": "https://conda.example.org/pytorch/linux-64", "files": ["lib/python3.11/site-packages/torch/nn.py"]}`,
		"torch/lib/libtorch_cuda.so,sha256=a,1\n", "../extra\nimport os\n", `{"url": "file:///src", "dir_info": {"editable": true}}`)
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, metadata, versionFile, condaRecord, record, pathFile, directURL string) {
		for path, content := range map[string]string{
			"py/bin/python3.11": "", "py/lib/python3.11/os.py": "",
			"py/conda-meta/pytorch-2.1.0-py3.11_cuda11.8_0.json": condaRecord,
			site + "torch.egg-info/PKG-INFO":                     metadata,
			site + "torch-2.1.0.dist-info/METADATA":              metadata,
			site + "torch-2.1.0.dist-info/RECORD":                record,
			site + "torch-2.1.0.dist-info/direct_url.json":       directURL,
			site + "torch/version.py":                            versionFile,
			site + "a.pth":                                       pathFile,
		} {
			write(t, filepath.Join(root, path), content)
		}
		var options probe.ImageOptions
		options.Python = "/py"
		e, err := probe.Root(t.Context(), root, options)
		if err != nil || len(e.Packages) == 0 {
			t.Fatalf("a damaged file hid the environment: %v", err)
		}
		judge(t, embedded(), e)
	})
}

// tarOf takes names and contents in turn. A content of "-> target" makes a link.
func tarOf(members ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for i := 0; i < len(members); i += 2 {
		h, content := &tar.Header{Name: members[i], Mode: 0o755}, members[i+1]
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			h.Typeflag, h.Linkname, content = tar.TypeSymlink, target, ""
		}
		if strings.HasSuffix(h.Name, "/") {
			content = ""
		}
		h.Size = int64(len(content))
		if w.WriteHeader(h) == nil { // the fuzzer's names need not fit a header
			must(w.Write([]byte(content)))
		}
	}
	return string(must(out.Bytes(), w.Flush()))
}

func FuzzImageLayer(f *testing.F) {
	f.Add(tarOf("py/bin/python3", "-> python3.11", "py/lib/.wh..wh..opq", ""), "py/bin/.wh.python", "-> ../../usr/bin")
	path := filepath.Join(f.TempDir(), "image.tar")
	f.Fuzz(func(t *testing.T, raw, name, content string) {
		// A changed byte mostly breaks a header's checksum, so one layer is built around the fuzzer's name.
		lower := tarOf("py/bin/python3.11", "", "py/lib/python3.11/os.py", "", site+"torch/version.py", "__version__ = '2.1.0'", name, content)
		config := fmt.Sprintf(`{"config":{"Env":["PATH=/py/bin"]},"rootfs":{"diff_ids":["sha256:%x","sha256:%x"]}}`,
			sha256.Sum256([]byte(lower)), sha256.Sum256([]byte(raw)))
		write(t, path, tarOf("a.tar", lower, "b.tar", raw, "c.json", config, "manifest.json", `[{"Config":"c.json","Layers":["a.tar","b.tar"]}]`))
		e, err := probe.Image(t.Context(), path, probe.ImageOptions{})
		if err == nil {
			judge(t, embedded(), e)
		} else if !strings.Contains(err.Error(), path) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func FuzzShebang(f *testing.F) {
	f.Add("#!/usr/bin/env -S A=b python3 -sE\n")
	f.Add("#!/usr/bin/env -iu A -C / --split-string='nice -n 1 conda run'\r\n")
	f.Add("#!/bin/sh\n'''exec' \"$(dirname -- \"$(realpath -- \"$0\")\")\"/'python' \"$0\" \"$@\"\n' '''\n")
	path := filepath.Join(f.TempDir(), "job")
	f.Fuzz(func(t *testing.T, script string) {
		write(t, path, script)
		if job, err := probe.FindJob([]string{path}); err == nil && job.Program != path {
			t.Errorf("the script chose the program: %q", job.Program)
		}
	})
}
