//go:build !linux

package main

const canEvict = false

func evict(string) {}
