package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"envcheck/matrix"
)

const matrixVariable = "ENVCHECK_MATRIX"

// siteMatrix is the embedded matrix under a site's own files.
type siteMatrix struct{ files []string }

func (s *siteMatrix) register(root *cobra.Command) {
	root.PersistentFlags().StringArrayVar(&s.files, "matrix", nil, "lay a site's TOML `FILE` over the built-in matrix\n(default $"+matrixVariable+")")
}

func (s *siteMatrix) load() (*matrix.Matrix, error) {
	file := os.Getenv(matrixVariable)
	if len(s.files) > 0 || file == "" {
		return matrix.Load(s.files...)
	}
	m, err := matrix.Load(file)
	if err != nil {
		// Whoever typed the command may not know that the site set this.
		return nil, fmt.Errorf("%s: %w", matrixVariable, err)
	}
	return m, nil
}
