package ociimage

import (
	"bufio"
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	chunkSize   = 256 << 10
	chunksAhead = 8
)

func isGzip(head []byte) bool       { return bytes.HasPrefix(head, []byte("\x1f\x8b")) }
func isZstd(head []byte) bool       { return bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")) }
func isCompressed(head []byte) bool { return isGzip(head) || isZstd(head) }

// decompress returns the plain bytes of a gzip or zstd stream.
func (r *reader) decompress(from *bufio.Reader) (io.ReadCloser, error) {
	if head, _ := from.Peek(2); isGzip(head) {
		return gzip.NewReader(from)
	}
	select {
	case decoder := <-r.idle:
		return lent{decoder, r.idle}, decoder.Reset(from)
	default:
		decoder, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		return lent{decoder, r.idle}, err
	}
}

// lent is a decoder that goes on to serve the next layer, since its window is too large to leave to the collector.
type lent struct {
	*zstd.Decoder
	idle chan<- *zstd.Decoder
}

func (l lent) Close() error {
	select {
	case l.idle <- l.Decoder:
	default:
		l.Decoder.Close()
	}
	return nil
}

// ahead reads a stream on another core, so that decompression never waits for the work on its output.
type ahead struct {
	full, free   chan []byte
	stop         chan struct{}
	held, unread []byte
	err          error // set before full is closed
}

func readAhead(from io.Reader) *ahead {
	a := &ahead{full: make(chan []byte, chunksAhead), free: make(chan []byte, chunksAhead), stop: make(chan struct{})}
	for range chunksAhead {
		a.free <- nil
	}
	go func() {
		defer close(a.full)
		for a.err == nil {
			select {
			case <-a.stop:
				a.err = io.ErrClosedPipe
			case chunk := <-a.free:
				if chunk == nil {
					chunk = make([]byte, chunkSize)
				}
				filled := 0
				for n := 0; filled < chunkSize && a.err == nil; filled += n {
					n, a.err = from.Read(chunk[filled:chunkSize])
				}
				a.full <- chunk[:filled]
			}
		}
	}()
	return a
}

func (a *ahead) Read(p []byte) (int, error) {
	for len(a.unread) == 0 {
		if a.held != nil {
			a.free <- a.held
		}
		var open bool
		if a.held, open = <-a.full; !open {
			return 0, a.err
		}
		a.unread = a.held
	}
	n := copy(p, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

// close returns once the stream is no longer being read.
func (a *ahead) close() {
	close(a.stop)
	for range a.full {
		continue
	}
}

// meter counts what is read, and lets a function end the reading.
type meter struct {
	from  io.Reader
	count int64
	check func(n int) error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	m.count += int64(n)
	if stop := m.check(n); stop != nil {
		return 0, stop
	}
	return n, err
}
