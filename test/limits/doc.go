// Package limits drives the real binary past each limit in docs/limits.md, and through machines that misbehave.
package limits
