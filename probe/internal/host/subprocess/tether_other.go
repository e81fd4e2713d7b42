//go:build !linux

package subprocess

func tether(int) (release func()) { return func() {} }
