package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"envcheck/probe"
)

// imageFlags names an image to check in place of this machine's software.
type imageFlags struct{ root, reference string }

func (f *imageFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.root, "root", "", "check the unpacked image or Apptainer sandbox in `DIR`")
	cmd.Flags().StringVar(&f.reference, "image", "", "check an image without running it: `REF` is an\narchive, an OCI layout or docker://NAME")
}

func (f *imageFlags) given() bool { return f.root != "" || f.reference != "" }

// readImage returns what the image and the files say, and with --here this machine's GPUs and driver.
func (s *sourceFlags) readImage(ctx context.Context, inputs []probe.Input, options probe.MachineOptions) ([]probe.Input, error) {
	gather := probe.Image
	if s.image.root != "" {
		gather = probe.Root
	}
	name := cmp.Or(s.image.root, s.image.reference)
	software, err := gather(ctx, name, probe.ImageOptions{
		Python: options.Python, Command: options.Command, Require: options.Require, Platform: s.target.Platform, Progress: options.Progress,
	})
	if err != nil {
		return nil, err
	}
	inputs = append(inputs, probe.Input{Name: name, Environment: software})
	if !s.here || options.SkipDriver {
		return inputs, nil
	}
	said, err := probe.Merge(inputs...)
	if err != nil {
		return nil, err
	}
	said, err = probe.FillHardware(ctx, said, options.Timeout)
	return []probe.Input{{Name: name + " and this machine", Environment: said}}, err
}
