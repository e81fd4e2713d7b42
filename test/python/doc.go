// Package python compares what envcheck predicts of a job with what this machine's python3 does, on generated trees of packages.
package python
