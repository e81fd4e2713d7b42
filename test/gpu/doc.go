// Package gpu compares envcheck with a real job on a real GPU, under one staged fault after another.
// Its tests need the build tag gpu: run them with `make test-gpu`.
package gpu
