//go:build !linux || !cgo

package nvml

const supported = false

func query(string, func(message)) {}
