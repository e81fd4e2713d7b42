package main

import (
	"os"

	"golang.org/x/sys/unix"
)

const canEvict = true

func evict(path string) {
	if file, err := os.Open(path); err == nil {
		_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED) // it is only advice
		file.Close()
	}
}
