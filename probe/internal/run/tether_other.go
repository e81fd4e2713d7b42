//go:build !linux

package run

func tether(int) (release func()) { return func() {} }
