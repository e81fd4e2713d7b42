package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"envcheck/matrix"
	"envcheck/probe"
	"envcheck/probe/env"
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

func (s *siteMatrix) paths() []string {
	if file := os.Getenv(matrixVariable); len(s.files) == 0 && file != "" {
		return []string{file}
	}
	return s.files
}

type loadedMatrix struct {
	matrix *matrix.Matrix
	err    error
}

func (s *siteMatrix) loadMeanwhile() <-chan loadedMatrix {
	loading := make(chan loadedMatrix, 1)
	go func() {
		m, err := s.load()
		loading <- loadedMatrix{m, err}
	}()
	return loading
}

// await prefers a matrix that is there to a time that is up.
func await(loading <-chan loadedMatrix, overdue <-chan time.Time) (loadedMatrix, bool) {
	select {
	case loaded := <-loading:
		return loaded, true
	case <-overdue:
		if len(loading) > 0 {
			return <-loading, true
		}
		return loadedMatrix{}, false
	}
}

// unanswered stands for a machine that cannot be judged, since the site's rows may overrule any finding.
func (s *siteMatrix) unanswered(limit time.Duration) (env.Environment, *matrix.Matrix, error) {
	cause := fmt.Sprintf("this machine: the matrix in %s gave no answer within %s; look at its mount", strings.Join(s.paths(), " or "), limit)
	m, err := matrix.Load()
	return probe.Redact(env.Environment{Unread: []env.Unread{{Part: env.PartAll, Cause: cause}}}), m, err
}
