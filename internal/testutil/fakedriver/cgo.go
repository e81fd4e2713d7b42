//go:build cgo

package fakedriver

const hasCgo = true
