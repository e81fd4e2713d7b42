package probe

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"envcheck/internal/charset"
	"envcheck/probe/env"
	"envcheck/probe/internal/input/savedreport"
)

// stream visits the reports in a stream. One that holds none is a single input of any format.
func (r *memberReader) stream(input int, name string, from io.Reader, isFile bool, run func(func(*scratch))) {
	var splitter savedreport.Splitter
	head := &headKeeper{from: from, hasReport: splitter.Begun}
	var first *savedreport.Piece // held back, since a file's only report is named by the file
	reports := 0
	send := func(piece savedreport.Piece, fixedName string) {
		if len(piece.Text) > smallFile { // a queue of these would fill the memory
			r.piece(input, name, fixedName, piece, new(scratch))
			return
		}
		run(func(s *scratch) { r.piece(input, name, fixedName, piece, s) })
	}
	err := splitter.Split(charset.NewReader(head), func(piece savedreport.Piece) {
		head.stop()
		if reports++; reports == 1 {
			first = &piece
			return
		}
		if reports == 2 {
			send(*first, "")
		}
		send(piece, "")
	})
	switch {
	case !splitter.Begun():
		r.offer(env.Member{Name: name, Order: []int{input}}, func() (Input, error) {
			if info, err := os.Stat(name); isFile && err == nil && info.Mode().IsRegular() {
				return ReadFile(name, r.options)
			}
			if head.size > maxInputMiB<<20 {
				return Input{}, tooLarge(name)
			}
			return Read(name, io.MultiReader(append(head.kept, from)...), r.options)
		})
		return
	case reports == 1 && isFile:
		send(*first, name)
	case reports == 1:
		send(*first, "")
	}
	if err != nil {
		r.fail(input, name, fmt.Errorf("%s: %w", name, err))
	}
}

// piece visits the reports in a piece: several where they share a line.
func (r *memberReader) piece(input int, stream, fixedName string, piece savedreport.Piece, s *scratch) {
	place := fmt.Sprintf("%s:%d", stream, piece.Line)
	for n, raw := 0, piece.Text; bytes.HasPrefix(raw, []byte("{")); n++ {
		outline := s.Outline(raw)
		size := cmp.Or(outline.Size, len(raw))
		rest := bytes.TrimSpace(raw[size:])
		if len(rest) > 0 {
			fixedName = ""
		}
		name := cmp.Or(fixedName, outline.Host, place)
		// A report may be cut short before it says what it is.
		if outline.IsReport || outline.Size == 0 && (outline.Host != "" || size < len(`{ "schema":`)) {
			r.report([]int{input, piece.Line, n}, name, cmp.Or(fixedName, fmt.Sprintf("%s (report from line %d)", stream, piece.Line)), raw[:size], outline)
		}
		raw = rest
	}
}

// headKeeper keeps what is read until a report shows up, and gives up at the limit on one input.
type headKeeper struct {
	from      io.Reader
	hasReport func() bool
	kept      []io.Reader
	size      int
	stopped   bool
}

func (h *headKeeper) stop() { h.stopped, h.kept = true, nil }

func (h *headKeeper) Read(p []byte) (int, error) {
	if !h.stopped && h.size > maxInputMiB<<20 {
		if !h.hasReport() {
			return 0, errors.New("no report")
		}
		h.stop()
	}
	n, err := h.from.Read(p)
	if !h.stopped {
		h.kept, h.size = append(h.kept, bytes.NewReader(bytes.Clone(p[:n]))), h.size+n
		// Reports whose lines are interleaved all end late, so their start must do.
		if h.size > smallFile && h.size-n <= smallFile && h.hasReport() {
			h.stop()
		}
	}
	return n, err
}
