package main

import (
	"io/fs"
	"path/filepath"
	"runtime"
	"sync"
)

// evictor returns a function that drops from the page cache the files under the given paths.
// Folders and inodes stay cached, and so does whatever a running process has mapped.
func evictor(paths ...string) func() {
	var files []string
	for _, path := range paths {
		_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				files = append(files, file)
			}
			return nil // what cannot be read here, envcheck cannot read either
		})
	}
	return func() {
		var workers sync.WaitGroup
		for first := range runtime.NumCPU() {
			workers.Go(func() {
				for i := first; i < len(files); i += runtime.NumCPU() {
					evict(files[i])
				}
			})
		}
		workers.Wait()
	}
}
