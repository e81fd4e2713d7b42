package probe

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"envcheck/probe/env"
	"envcheck/probe/internal/machine/ociimage"
	"envcheck/probe/internal/secrets"
)

// ImageOptions says what Image and Root look at.
type ImageOptions struct {
	// Python is an interpreter, venv or conda prefix inside the image, to check in place of the one on its PATH.
	Python string
	// Command and Require are as in [MachineOptions]. The command starts with the image's folder and variables.
	Command string
	Require []string
	// Platform chooses from an index, and is written as --platform takes it. It may be empty.
	Platform string
	// Progress, if set, is given a line to show during slow work, and "" when that is over.
	Progress func(line string)
}

// Image gathers the facts about the software in a docker-archive, an OCI layout (a folder or an archive) or
// docker://NAME. It runs nothing in the image, and takes no fact from this machine.
func Image(ctx context.Context, reference string, o ImageOptions) (env.Environment, error) {
	platform, err := parsePlatform(o.Platform)
	if err != nil {
		return env.Environment{}, err
	}
	return gatherImage(ctx, secrets.WithoutSecrets(reference), o, func() (*ociimage.Image, error) {
		return ociimage.Open(ctx, reference, platform, o.Progress)
	})
}

// Root is Image for an unpacked image or an Apptainer sandbox.
func Root(ctx context.Context, dir string, o ImageOptions) (env.Environment, error) {
	return gatherImage(ctx, dir, o, func() (*ociimage.Image, error) { return ociimage.Root(dir) })
}

func gatherImage(ctx context.Context, name string, o ImageOptions, open func() (*ociimage.Image, error)) (env.Environment, error) {
	if runtime.GOOS == "windows" { // the probes spell paths as this system does
		return env.Environment{}, errors.New("images cannot be checked on Windows; use envcheck in WSL")
	}
	opened, err := open()
	if err != nil {
		return env.Environment{}, fmt.Errorf("%s: %w", name, err)
	}
	defer opened.Close()
	e, err := gather(ctx, opened.Host, MachineOptions{Python: o.Python, Command: o.Command, Require: o.Require, SkipDriver: true}, deadline{})
	if err != nil {
		return env.Environment{}, fmt.Errorf("%s: %w", name, err)
	}
	e.Platform.OS, e.Platform.Arch, e.Platform.WSL, e.Platform.Source = "linux", opened.Host.Arch, false, name
	e.Remarks = append(e.Remarks, opened.Remarks...)
	if o.Python == "" && opened.GuessedPython != "" {
		e.Remarks = append(e.Remarks, opened.GuessedPython)
	}
	return e, nil
}
