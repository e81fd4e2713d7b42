package host

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// maxShared bounds the files that are held open. Those past it are opened anew each time.
const maxShared = 256

// Sharing returns h with a file system that opens each library and lists each folder once, however many probes ask,
// since on a network disk each time is a round trip. release closes the files. It returns the first failure
// to open one that says nothing about the file itself, and that a probe may have taken for its absence.
func (h *Host) Sharing() (shared *Host, release func() error) {
	files := &sharingFS{FS: h.FS, files: map[string]sharedFile{}, folders: map[string][]fs.DirEntry{}}
	copied := *h
	copied.FS = files
	return &copied, files.close
}

type sharingFS struct {
	FS
	mutex          sync.Mutex
	files          map[string]sharedFile
	folders        map[string][]fs.DirEntry
	firstTransient error
}

// transientErrors are the faults of this process or of a network disk, which the job need not meet.
var transientErrors = []error{syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EIO, syscall.ESTALE}

func (s *sharingFS) note(err error) error {
	if err != nil && slices.ContainsFunc(transientErrors, func(transient error) bool { return errors.Is(err, transient) }) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.firstTransient = cmp.Or(s.firstTransient, err)
	}
	return err
}

type sharedFile struct {
	File
	info fs.FileInfo
}

// view has a read position of its own, and leaves the file open.
type view struct {
	*io.SectionReader
	info fs.FileInfo
}

func (v view) Stat() (fs.FileInfo, error) { return v.info, nil }
func (view) Close() error                 { return nil }

func (f sharedFile) view() File { return view{io.NewSectionReader(f.File, 0, f.info.Size()), f.info} }

func (s *sharingFS) Open(path string) (File, error) {
	// Only libraries and the loader's cache are read by several probes.
	if !strings.Contains(path[strings.LastIndexByte(path, '/')+1:], ".so") {
		file, err := s.FS.Open(path)
		return file, s.note(err)
	}
	s.mutex.Lock()
	held, known := s.files[path]
	s.mutex.Unlock()
	if known {
		return held.view(), nil
	}
	file, err := s.FS.Open(path)
	if err != nil {
		return nil, s.note(err)
	}
	info, err := file.Stat()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if _, raced := s.files[path]; raced || err != nil || len(s.files) >= maxShared {
		return file, nil
	}
	s.files[path] = sharedFile{file, info}
	return s.files[path].view(), nil
}

// ReadDir returns a list that the caller must not change.
func (s *sharingFS) ReadDir(path string) ([]fs.DirEntry, error) {
	s.mutex.Lock()
	entries, known := s.folders[path]
	s.mutex.Unlock()
	if known {
		return entries, nil
	}
	entries, err := s.FS.ReadDir(path)
	if err != nil {
		return entries, s.note(err)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.folders[path] = entries
	return entries, nil
}

func (s *sharingFS) close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, file := range s.files {
		file.Close()
	}
	clear(s.files)
	return s.firstTransient
}
