package ociimage

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"envcheck/internal/dataset"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/ldpath"
)

const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

var pythons = dataset.Lazy[struct{ Usual []string }]("probe/python.toml")

// configure sets the variables and the working folder that a container would start with.
func (i *Image) configure(files host.FS, config *v1.ConfigFile) {
	h := &host.Host{FS: files, Vars: map[string]string{}, Dir: clean(config.Config.WorkingDir), Arch: cmp.Or(config.Architecture, defaultArch)}
	h.Vars["PATH"], h.Vars["HOME"] = defaultPath, homeOf(h, config.Config.User)
	for _, pair := range config.Config.Env {
		if name, value, ok := strings.Cut(pair, "="); ok {
			h.Vars[name] = value
		}
	}
	if i.Host = h; !hasPython(h) {
		i.guessPython()
	}
}

// Root presents an unpacked image or an Apptainer sandbox.
func Root(dir string) (*Image, error) {
	if _, err := os.ReadDir(dir); err != nil {
		if info, _ := os.Stat(dir); info != nil && !info.IsDir() {
			return nil, errors.New("not a folder; for an image's archive, use --image")
		}
		if withPath, ok := errors.AsType[*fs.PathError](err); ok {
			err = withPath.Err
		}
		return nil, err
	}
	h := &host.Host{FS: host.Rooted(dir), Vars: map[string]string{"PATH": defaultPath}, Dir: "/"}
	if h.IsFile("/oci-layout") {
		return nil, errors.New("an OCI layout, not an unpacked image; use --image")
	}
	h.Vars["HOME"] = homeOf(h, "")
	i := &Image{Host: h}
	i.Remarks = readSandboxVariables(h)
	if h.Vars["PATH"] == defaultPath || !hasPython(h) {
		i.guessPython()
	}
	h.Arch = cmp.Or(ldpath.ProcessorOf(h, h.LookPath("python"), h.LookPath("python3"), "/bin/sh", "/usr/bin/env"), defaultArch)
	return i, nil
}

func hasPython(h *host.Host) bool { return h.LookPath("python") != "" || h.LookPath("python3") != "" }

func (i *Image) guessPython() {
	h := i.Host
	for _, prefix := range slices.Concat([]string{path.Join(h.Dir, ".venv")}, pythons().Usual) {
		if h.IsFile(prefix+"/bin/python") || h.IsFile(prefix+"/bin/python3") {
			h.Vars["PATH"] = prefix + "/bin:" + h.Vars["PATH"]
			i.GuessedPython = "Checked the Python in " + prefix + ", a usual place for one; --python chooses another."
			return
		}
	}
}

// homeOf looks up an image's USER, a name or a number with an optional group.
func homeOf(h *host.Host, user string) string {
	user, _, _ = strings.Cut(user, ":")
	user = cmp.Or(user, "0")
	accounts, _ := h.ReadHead("/etc/passwd", keptOfText) // an image need not have one
	for line := range strings.Lines(string(accounts)) {
		if fields := strings.Split(line, ":"); len(fields) > 6 && (fields[0] == user || fields[2] == user) {
			return fields[5]
		}
	}
	if user == "0" || user == "root" {
		return "/root"
	}
	return "/"
}
