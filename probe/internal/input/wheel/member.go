package wheel

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
)

const (
	// blockSize is how much is inflated at a time. Two blocks are kept, enough for the tables at an ELF file's end.
	blockSize = 1 << 20
	// maxPasses bounds how often a member is inflated from its start.
	maxPasses = 8
)

// member gives random access to a compressed file in little memory, by starting again to go back.
type member struct {
	file   *zip.File
	stream io.Reader
	passes int
	// window holds the bytes from start on that were inflated last.
	window []byte
	start  int64
	// err is the first fault of the zip file, which would otherwise look like one of the library.
	err error
}

func (m *member) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) && m.err == nil {
		switch at := offset + int64(n); {
		case at < 0 || uint64(at) >= m.file.UncompressedSize64:
			return n, io.EOF
		case m.stream == nil || at < m.start:
			m.err = m.restart()
		case at >= m.start+int64(len(m.window)):
			m.err = m.inflate()
		default:
			n += copy(p[n:], m.window[at-m.start:])
		}
	}
	return n, m.err
}

func (m *member) restart() (err error) {
	if m.passes++; m.passes > maxPasses {
		return fmt.Errorf("it would have to be unpacked more than %d times, which is the limit", maxPasses)
	}
	if m.window == nil {
		m.window = make([]byte, 0, min(2*blockSize, m.file.UncompressedSize64+1))
	}
	m.start, m.window = 0, m.window[:0]
	m.stream, err = m.file.Open() // closing it would only return its buffers to a pool
	return err
}

// inflate moves the window on. At the end of the member, zip checks the size and the checksum.
func (m *member) inflate() error {
	if len(m.window) > blockSize {
		m.start += int64(len(m.window) - blockSize)
		m.window = append(m.window[:0], m.window[len(m.window)-blockSize:]...)
	}
	for len(m.window) < cap(m.window) {
		n, err := m.stream.Read(m.window[len(m.window):cap(m.window)])
		m.window = m.window[:len(m.window)+n]
		if errors.Is(err, io.EOF) && uint64(m.start)+uint64(len(m.window)) == m.file.UncompressedSize64 {
			return nil
		} else if err != nil {
			return fmt.Errorf("damaged in the zip file: %w", err)
		}
	}
	return nil
}
