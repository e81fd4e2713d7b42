package script

import (
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/input/baseimage"
)

// apt follows the system's package manager.
func (c *command) apt(args []word) {
	o := parseOptions(args, "-o", "-t", "-c")
	if o.verb() != "install" {
		return
	}
	for _, w := range o.rest {
		name, release, _ := strings.Cut(w.text, "=")
		switch {
		case strings.HasPrefix(name, "python"):
			release, _, _ = strings.Cut(strings.TrimPrefix(name, "python"), "-")
			c.systemPackagePython(w.with(release))
		case strings.HasPrefix(name, "libcudnn"), strings.HasPrefix(name, "cudnn"):
			major, _, _ := strings.Cut(name[strings.Index(name, "cudnn")+len("cudnn"):], "-")
			release, _, _ = strings.Cut(release, "-")
			if release = strings.TrimRight(release, ".*"); version.IsNumber(release) {
				c.useCuDNN(w.with(release))
			} else if old := c.facts.CuDNN; version.IsNumber(major) && (old == nil || !strings.HasPrefix(old.Version+".", major+".")) {
				c.useCuDNN(w.with(major))
			}
		case strings.HasPrefix(name, "cuda-"):
			c.cudaPackage(w.with(name))
		}
	}
}

// cudaPackage follows cuda-toolkit-X-Y and those of its parts that hold the compiler or the runtime.
func (c *command) cudaPackage(w word) {
	part := strings.TrimRight(w.text, "0123456789-."+Unknown)
	release := strings.ReplaceAll(strings.TrimPrefix(w.text[len(part):], "-"), "-", ".")
	compiles := slices.Contains(installers().CUDACompiler, part)
	runs := slices.Contains(installers().CUDARuntime, part)
	old := c.facts.Toolkit
	switch {
	case !compiles && !runs:
	case !w.known():
		c.unreadable(w)
	case !version.IsNumber(release):
	case old != nil && version.Minor(old.Version) == release:
		c.facts.Toolkit = &env.Toolkit{Version: old.Version, RuntimeOnly: old.RuntimeOnly && !compiles, Origin: old.Origin}
	default:
		c.facts.Toolkit, c.understood = &env.Toolkit{Version: release, RuntimeOnly: !compiles, Origin: c.origin(w)}, true
		if old != nil {
			c.facts.Toolkit.Basis = env.Mentioned // both are there now, and either may load
		}
	}
}

func (c *command) useCuDNN(version word) {
	c.facts.CuDNN, c.understood = &env.Component{Version: version.text, Origin: c.origin(version)}, true
}

// module follows Environment Modules and Lmod.
func (c *command) module(name string, args []word) {
	o := parseOptions(args)
	if name == "module" && !slices.Contains([]string{"load", "add", "swap", "switch"}, o.verb()) {
		return
	}
	for _, w := range o.rest {
		parts := strings.Split(strings.ToLower(w.text), "/")
		if len(parts) < 2 {
			continue
		}
		last := parts[len(parts)-1]
		release := strings.TrimSuffix(last[:len(last)-len(strings.TrimLeft(last, "0123456789."))], ".")
		has := func(name string) bool { return slices.Contains(parts[:len(parts)-1], name) }
		switch {
		case !version.IsNumber(release):
			if !w.known() {
				c.unreadable(w)
			}
		case has("cudnn"):
			// Some sites put the CUDA version first, or both in one name.
			if c.useCuDNN(w.with(release)); release != last && !strings.Contains(last, "cuda") {
				c.facts.CuDNN.Basis = env.Mentioned
			}
		case has("cuda"), has("cudatoolkit"):
			c.facts.Toolkit, c.understood = &env.Toolkit{Version: release, Origin: c.origin(w)}, true
		case has("gcc"):
			c.facts.GCC, c.understood = &env.Component{Version: release, Origin: c.origin(w)}, true
		case has("python"):
			c.selectPython(w.with(release))
		}
	}
}

// container follows docker run and pull. Of their many flags none takes an image's name, so the image is known by its look.
func (c *command) container(args []word) {
	verb := slices.IndexFunc(args, func(w word) bool {
		return slices.Contains([]string{"run", "pull", "create", "exec", "shell"}, w.text)
	})
	if verb < 0 {
		return
	}
	for i, w := range args[verb+1:] {
		ref := strings.TrimPrefix(w.text, "docker://")
		if _, known := baseimage.Lookup(ref, env.Origin{}); known && strings.ContainsAny(ref, ":/") && !strings.HasPrefix(ref, "/") {
			c.StartFrom(ref, c.origin(w))
			c.active, c.target = "", ""
			c.run(args[verb+i+2:])
			return
		}
	}
}
