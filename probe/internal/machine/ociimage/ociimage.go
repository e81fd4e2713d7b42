// Package ociimage presents a container image, or an unpacked one, as a host.Host. It unpacks nothing and runs nothing.
package ociimage

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/klauspost/compress/zstd"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
)

// Image is an image's files and variables.
type Image struct {
	Host *host.Host
	// Remarks say what had to be assumed.
	Remarks []string
	// GuessedPython is the remark to add where the Python on Host's PATH is the one checked.
	GuessedPython string

	mutex sync.Mutex
	files []io.Closer
}

// Close frees the files that Host reads from.
func (i *Image) Close() {
	for _, file := range i.files {
		_ = file.Close() // nothing in them is needed again
	}
}

// mostAtOnce is how many layers are read side by side.
const mostAtOnce = 4

// reader holds what the steps of one Open share.
type reader struct {
	ctx      context.Context
	abandon  context.CancelCauseFunc
	platform env.Platform
	image    *Image
	idle     chan *zstd.Decoder

	entries, names, expanded, spooled atomic.Int64
	read, total, received             atomic.Int64
	decoded                           int
}

// manifest is an image of one platform.
type manifest struct {
	config *v1.ConfigFile
	layers []blob
}

// Open reads an archive, an OCI layout or docker://NAME. The platform may be empty, and progress nil.
func Open(ctx context.Context, reference string, platform env.Platform, progress func(string)) (*Image, error) {
	r := &reader{platform: platform, image: &Image{}, idle: make(chan *zstd.Decoder, mostAtOnce)}
	r.ctx, r.abandon = context.WithCancelCause(ctx)
	defer r.abandon(nil)
	if progress != nil {
		defer r.show(progress)()
	}
	if err := r.open(reference); err != nil {
		r.image.Close()
		return nil, explained(cmp.Or(context.Cause(r.ctx), err))
	}
	return r.image, nil
}

func (r *reader) open(reference string) error {
	find := r.local
	if name, isRemote := strings.CutPrefix(reference, "docker://"); isRemote {
		find, reference = r.remote, name
	}
	m, err := find(reference)
	if err != nil {
		return err
	}
	files, err := r.flatten(m.layers)
	if err != nil {
		return err
	}
	r.image.configure(files, m.config)
	return nil
}

// flatten reads the layers side by side, and applies them in order.
func (r *reader) flatten(layers []blob) (*tree, error) {
	failed := func(i int, err error) error {
		return fmt.Errorf("layer %d of %d (%s): %w", i+1, len(layers), layers[i].name, err)
	}
	next := make(chan int, len(layers))
	for i, b := range layers {
		r.total.Add(b.size)
		next <- i
	}
	close(next)
	indexes := make([][]entry, len(layers))
	var reading sync.WaitGroup
	for range min(mostAtOnce, max(2, runtime.GOMAXPROCS(0))) {
		reading.Go(func() {
			for i := range next {
				var err error
				if indexes[i], err = r.index(layers[i]); err != nil {
					r.abandon(failed(i, err))
					return
				}
			}
		})
	}
	reading.Wait()
	if err := context.Cause(r.ctx); err != nil {
		return nil, err
	}
	files := newTree()
	for i := range indexes {
		if err := files.apply(indexes[i]); err != nil {
			return nil, failed(i, err)
		}
		indexes[i] = nil
	}
	return files, nil
}

func (r *reader) closeLater(file io.Closer) {
	r.image.mutex.Lock()
	defer r.image.mutex.Unlock()
	r.image.files = append(r.image.files, file)
}

// showing counts a stream towards the progress.
func (r *reader) showing(stream io.Reader) io.Reader {
	return &meter{from: stream, check: func(n int) error {
		r.read.Add(int64(n))
		return context.Cause(r.ctx)
	}}
}

// show reports the progress until the function that it returns is called.
func (r *reader) show(progress func(string)) (stop func()) {
	done := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		defer progress("")
		for tick := time.Tick(200 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
			}
			if read, total := r.read.Load()/1e6, r.total.Load()/1e6; total > 0 {
				progress(fmt.Sprintf("Reading the image: %d of %d MB", read, total))
			} else {
				progress(fmt.Sprintf("Reading the image: %d MB", read))
			}
		}
	})
	return func() {
		close(done)
		showing.Wait()
	}
}

// explained puts the cause in plain words.
func explained(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("it is cut off: %w", err)
	case errors.Is(err, tar.ErrHeader):
		return fmt.Errorf("it is damaged: %w", err)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("it is damaged, or needs a zstd window of more than %d MiB, which is the limit: %w", maxZstdWindow>>20, err)
	}
	return explainedRefusal(err)
}
