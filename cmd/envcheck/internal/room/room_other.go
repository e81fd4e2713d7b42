//go:build !linux

package room

func threadsAreScarce() bool { return false }
