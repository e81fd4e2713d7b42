package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"envcheck/matrix"
)

func newMatrixCommand(site *siteMatrix) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "matrix",
		Short:   "Look up a GPU, a CUDA release or torch; check a matrix file",
		Example: "  envcheck matrix gpu \"RTX 4090\"\n  envcheck matrix cuda 12.4\n  envcheck matrix torch 2.4 --gpu A100",
	}
	cmd.AddCommand(newGPULookup(site), newCUDALookup(site), newTorchLookup(site))
	cmd.AddCommand(&cobra.Command{
		Use:     "validate FILE",
		Short:   "Check a site's matrix file",
		Long:    "Check a site's matrix file as --matrix would load it. Exit codes: 0 valid, 2 not.",
		Example: "  envcheck matrix validate site.toml",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, fmt.Errorf("validate takes one FILE, not %d", len(args)))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := matrix.Load(args[0]); err != nil {
				return err
			}
			cmd.Printf("%q is valid\n", args[0])
			return nil
		},
	})
	return cmd
}
