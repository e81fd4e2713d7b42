//go:build !linux || !cgo

package room

// HandOver does nothing, since only C runs early enough to fork.
func HandOver(int, string, []string) {}
