//go:build !linux || !cgo

package room

// Settle does nothing, since Go alone dies where threads run out.
func Settle([]string) {}

// HandOver does nothing, since only C runs early enough to fork.
func HandOver(int, string, []string) {}
