// Package slurm runs the files in docs/examples/slurm on a real two-node Slurm. Its tests need the tag integration.
package slurm
