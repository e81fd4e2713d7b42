package host

import (
	"errors"
	"io/fs"
	"sync"
	"time"
)

// errAbandoned is the answer to every call after Abandon.
var errAbandoned = errors.New("the time for the check is up")

// Watch knows which calls of a file system are under way. A call on a stalled mount cannot be interrupted, so
// whoever waits for it can only leave it behind, and say where it is.
type Watch struct {
	mutex     sync.Mutex
	calls     []call // a free place has no start
	abandoned bool
}

type call struct {
	path  string
	start time.Time
}

// Host returns h with its calls watched.
func (w *Watch) Host(h *Host) *Host {
	watched := *h
	watched.FS = watchedFS{h.FS, w}
	return &watched
}

// Abandon makes every later call fail, and returns the call that has waited longest, if there is one.
func (w *Watch) Abandon() (path string, waited time.Duration) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.abandoned = true
	for _, c := range w.calls {
		if since := time.Since(c.start); !c.start.IsZero() && since > waited {
			path, waited = c.path, since
		}
	}
	return path, waited
}

// Call makes a call about a path under a watch.
func Call[T any](w *Watch, path string, do func(path string) (T, error)) (T, error) {
	place, allowed := w.begin(path)
	defer w.end(place)
	if !allowed {
		var none T
		return none, &fs.PathError{Op: "read", Path: path, Err: errAbandoned}
	}
	return do(path)
}

func (w *Watch) begin(path string) (place int, allowed bool) {
	now := time.Now()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for place < len(w.calls) && !w.calls[place].start.IsZero() {
		place++
	}
	if place == len(w.calls) {
		w.calls = append(w.calls, call{})
	}
	w.calls[place] = call{path, now}
	return place, !w.abandoned
}

func (w *Watch) end(place int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.calls[place] = call{}
}

type watchedFS struct {
	inner FS
	watch *Watch
}

func (w watchedFS) Stat(path string) (fs.FileInfo, error) { return Call(w.watch, path, w.inner.Stat) }
func (w watchedFS) Readlink(path string) (string, error) {
	return Call(w.watch, path, w.inner.Readlink)
}
func (w watchedFS) Resolve(path string) (string, error) { return Call(w.watch, path, w.inner.Resolve) }

func (w watchedFS) ReadDir(path string) ([]fs.DirEntry, error) {
	return Call(w.watch, path, w.inner.ReadDir)
}

func (w watchedFS) Open(path string) (File, error) {
	file, err := Call(w.watch, path, w.inner.Open)
	if err != nil {
		return nil, err
	}
	return &watchedFile{file, path, w.watch}, nil
}

type watchedFile struct {
	File
	path  string
	watch *Watch
}

func (f *watchedFile) Read(p []byte) (int, error) {
	return Call(f.watch, f.path, func(string) (int, error) { return f.File.Read(p) })
}

func (f *watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	return Call(f.watch, f.path, func(string) (int, error) { return f.File.ReadAt(p, offset) })
}

func (f *watchedFile) Close() error {
	place, _ := f.watch.begin(f.path)
	defer f.watch.end(place)
	return f.File.Close()
}
