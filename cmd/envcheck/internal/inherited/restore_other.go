//go:build !linux || !cgo

package inherited

// Restore does nothing, since only C runs early enough to see that state. Go itself keeps SIGHUP and SIGINT ignored.
func Restore() {}
