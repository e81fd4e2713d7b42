package limits

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
)

const (
	mib      = 1 << 20
	condaEnv = "name: a\ndependencies:\n  - pytorch=2.1\n"
	project  = "[project]\nname = 'a'\ndependencies = ['torch']\n"
	report   = `{"schema": 1, "environment": {"packages": [{"name": "torch", "version": "2.1.0"}]}}` + "\n"
)

func one(content string) files { return files{"input": content} }

func nested(open, inner, end string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
}

// chain makes count files, each with the name of the next in place of #.
func chain(pattern string, count int) files {
	all := one(strings.ReplaceAll(pattern, "#", "input0"))
	for i := range count {
		all[fmt.Sprint("input", i)] = strings.ReplaceAll(pattern, "#", fmt.Sprint("input", i+1))
	}
	return all
}

func aliasBomb() files {
	text := condaEnv + "a0: &a0 [x, x]\n"
	for i := range 25 {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return one(text)
}

func wheelBomb() files {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	must(io.WriteString(must(w.Create("a-1.dist-info/METADATA")), "Name: a\nVersion: 1\n"))
	must(io.WriteString(must(w.Create("a/a.so")), string(must(os.ReadFile("/bin/sh")))+strings.Repeat("\x00", 65*mib)))
	check(w.Close())
	return one(out.String())
}

// layerOf holds headers alone: a limit must be seen before the bytes are read.
func layerOf(headers ...*tar.Header) string {
	var out bytes.Buffer
	for _, h := range headers {
		check(tar.NewWriter(&out).WriteHeader(h))
	}
	return out.String()
}

// imageOf is a docker archive that lists one layer count times.
func imageOf(layer string, count int) files {
	digests := strings.Repeat(fmt.Sprintf(`,"sha256:%x"`, sha256.Sum256([]byte(layer))), count)[1:]
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for name, content := range (files{
		"layer.tar": layer, "config.json": `{"rootfs":{"diff_ids":[` + digests + `]}}`,
		"manifest.json": `[{"Config":"config.json","Layers":[` + strings.Repeat(`,"layer.tar"`, count)[1:] + `]}]`,
	}) {
		check(w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
		must(io.WriteString(w, content))
	}
	check(w.Close())
	return one(out.String())
}

func layoutOf(index string) files {
	return files{"input/oci-layout": `{"imageLayoutVersion": "1.0.0"}`, "input/index.json": index}
}

func TestPastEachLimit(t *testing.T) {
	const depth = 100_000
	for _, c := range []struct {
		name, args, limit string
		files             func() files
	}{
		{"size", "", "64 MiB", func() files { return one(strings.Repeat("torch==2.1.0\n", 5*mib)) }},
		{"lines", "", "1000000 lines", func() files { return one(strings.Repeat("\n", 60*mib)) }},
		{"pip freeze", "", "100000 entries", func() files { return one(numbered("p#==1.0\n", 900_000)) }},
		{"requirements", "", "100000 entries", func() files { return one(numbered("p#>=1.0\n", 900_000)) }},
		{"conda list", "", "100000 entries", func() files { return one("# Name Version Build Channel\n" + numbered("p# 1.0 h0_0\n", 900_000)) }},
		{"pip JSON", "", "100000 entries", func() files { return one("[" + numbered(`{"name":"p#","version":"1"},`, 900_000) + "{}]") }},
		{"JSON items", "", "250000 list items", func() files {
			return one(`{"schema":1,"environment":{"packages":[` + strings.Repeat("0,", 30*mib) + "0]}}")
		}},
		{"JSON depth", "", "depth", func() files { return one(`{"schema":1,"environment":{"a":` + nested("[", "", "]", depth) + "}}") }},
		{"YAML depth", "", "32 deep", func() files { return one(condaEnv + "a: " + nested("[", "", "]", 33)) }},
		{"YAML depth, far past", "", "depth", func() files { return one(condaEnv + "a: " + nested("[", "", "]", depth)) }},
		{"YAML values", "", "1000000 values", func() files { return one(condaEnv + "a: [" + strings.Repeat("a,", 30*mib) + "]") }},
		{"YAML aliases", "", "1000000 values", aliasBomb},
		{"TOML depth", "", "32 deep", func() files { return one(project + "a = " + nested("[", "", "]", depth)) }},
		{"TOML values", "", "250000 values", func() files { return one(project + "a = [" + strings.Repeat("{},", 20*mib) + "]") }},
		{"include depth", "", "16 deep", func() files { return chain("-r #\n", 20) }},
		{"include count", "", "256 included", func() files { return files{"input": strings.Repeat("-r b\n", 257), "b": "torch\n"} }},
		{"include size", "", "16 MiB", func() files { return files{"input": "-r b\n", "b": strings.Repeat("torch\n", 3*mib)} }},
		{"include cycle", "", "includes itself", func() files { return one("-r input\n") }},
		{"Dockerfile size", "", "1 MiB", func() files { return one("FROM ubuntu\n" + strings.Repeat("RUN pip install torch\n", 50_000)) }},
		{"script depth", "", "32 levels", func() files { return one("#!/bin/sh\n" + nested("( ", "pip install torch", " )", 40)) }},
		{"script depth, far past", "", "levels", func() files { return one("#!/bin/sh\n" + nested("( ", "pip install torch", " )", depth)) }},
		{"pasted report", "", "4 MiB", func() files { return one(strings.Repeat("torch 2.1 ", 6*mib)) }},
		{"tool output", "", "4 MiB", func() files { return one("<nvidia_smi_log>\n" + strings.Repeat("<a>", 20*mib)) }},
		{"GPUs", "", "1024 GPUs", func() files {
			return one(`{"schema":1,"environment":{"gpus":[` + numbered(`{"name":"A#"},`, 90_000) + "{}]}}")
		}},
		{"Pipfile.lock", "", "1000000 keys", func() files { return one(`{"_meta":{"pipfile-spec":6}` + numbered(`,"#":0`, 2*mib) + "}") }},
		{"script words", "", "200000 commands", func() files { return one("#!/bin/sh\npip install torch\n" + strings.Repeat("a b\n", 210_000)) }},
		{"links", "", "links", func() files { return chain("-> #", 50) }},
		{"links to a Python", "--python", "links", func() files { return chain("-> #", 50) }},
		{"matrix size", "matrix validate", "1 MiB", func() files { return one(strings.Repeat("\n", mib+1)) }},
		{"matrix depth", "matrix validate", "32 levels", func() files { return one("a = " + nested("[", "", "]", depth)) }},
		{"wheel expansion", "", "50 times", wheelBomb},
		{"layers", "--image", "500 layers", func() files { return imageOf(layerOf(&tar.Header{Name: "a"}), 501) }},
		{"image path", "--image", "4096 bytes", func() files { return imageOf(layerOf(&tar.Header{Name: strings.Repeat("a/", 2049)}), 1) }},
		{"image expansion", "--image", "512 GiB", func() files { return imageOf(layerOf(&tar.Header{Name: "a", Size: 513 << 30}), 1) }},
		{"image links", "--image", "40 links", func() files {
			return imageOf(layerOf(&tar.Header{Name: "a", Linkname: "a", Typeflag: tar.TypeSymlink}, &tar.Header{Name: "a/b"}), 1)
		}},
		{"image index size", "--image", "16 MiB", func() files { return layoutOf(strings.Repeat(" ", 16*mib) + "{}") }},
		{"manifests", "--image", "256 manifests", func() files { return layoutOf(`{"manifests":[` + strings.Repeat("{},", 256) + "{}]}") }},
		{"manifests, far past", "--image", "250000 list items", func() files { return layoutOf(`{"manifests":[` + strings.Repeat("{},", 5*mib) + "{}]}") }},
	} {
		t.Run(c.name, func(t *testing.T) {
			code, out := finish(t, command(t, folderOf(t, c.files()), c.args+" ./input"))
			if code != 2 {
				t.Errorf("exit code %d", code)
			}
			wantWords(t, out, "input", c.limit)
		})
	}
}

func TestEndlessInput(t *testing.T) {
	for _, c := range []struct {
		args, name, limit string
		stdin             io.Reader
	}{
		{"-", "stdin", "64 MiB", repeating("", "torch==2.1.0\n")},
		{"suggest -", "stdin", "64 MiB", repeating("", "y\n")},
		{"compare -", "stdin", "64 MiB", repeating("", "y\n")},
		{"compare -", "stdin", "64 MiB", repeating(report, "y")},
		{"compare -", "stdin", "64 MiB", repeating(report+"{\n", ` "a": "`+strings.Repeat("b", 100)+"\",\n")},
		{"/dev/zero", "/dev/zero", "64 MiB", nil},
		{"explain /dev/zero", "/dev/zero", "64 MiB", nil},
		{"compare /dev/zero /dev/zero", "/dev/zero", "64 MiB", nil},
		{"--matrix /dev/zero --package torch==2.1.0", "/dev/zero", "1 MiB", nil},
	} {
		t.Run(c.args, func(t *testing.T) {
			cmd := command(t, t.TempDir(), c.args)
			cmd.Stdin = c.stdin
			code, out := finish(t, cmd)
			if code != 2 {
				t.Errorf("exit code %d", code)
			}
			wantWords(t, out, c.name, c.limit)
		})
	}
}
