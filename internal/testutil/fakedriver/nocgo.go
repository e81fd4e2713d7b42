//go:build !cgo

package fakedriver

const hasCgo = false
