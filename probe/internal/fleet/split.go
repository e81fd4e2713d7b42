package fleet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// The most that one report may take, and all those that are unfinished at once.
const (
	maxReportMiB  = 64
	maxPendingMiB = 1024
)

// With more drafts open than this, their lines are packed.
const fewDrafts = 64

// Piece is the text of one report, which may be damaged, or of other JSON.
type Piece struct {
	Text []byte
	// Line is where in the stream it starts.
	Line int
}

// draft is the unfinished piece of one label.
type draft struct {
	Piece
	// folded is set for a one-line report that the launcher cuts into several.
	folded bool
	// packed holds the lines after Text, where many drafts are open.
	packed []byte
	// opens is set where the last line, not being the first, ends with a brace.
	opens bool
}

type splitter struct {
	drafts   map[string]*draft
	line     int
	pending  int
	lastSize int
	outliner Outliner
	phrases  phrases
	emit     func(Piece)
}

// Split emits each JSON object of a stream, without its labels and the messages among its lines.
func Split(r io.Reader, emit func(Piece)) error {
	s := splitter{drafts: map[string]*draft{}, phrases: phrases{numbers: map[string]uint16{}}, emit: emit}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 256<<10), maxReportMiB<<20)
	lines.Split(scanLinesOnce())
	var label string
	var current *draft
	for lines.Scan() {
		s.line++
		name, text := cutLabel(lines.Bytes())
		if string(name) != label {
			label, current = string(name), s.drafts[string(name)]
		}
		current = s.take(label, current, text)
		if s.pending > maxPendingMiB<<20 || current != nil && len(current.Text)+len(current.packed) > maxReportMiB<<20 {
			return fmt.Errorf("line %d: past the limit of %d MiB for a report, or %d MiB for all unfinished ones", s.line, maxReportMiB, maxPendingMiB)
		}
	}
	for _, d := range slices.SortedFunc(maps.Values(s.drafts), func(a, b *draft) int { return a.Line - b.Line }) {
		s.finish("", d)
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("line %d: longer than %d MiB, which is the limit", s.line+1, maxReportMiB)
	} else if err != nil {
		return fmt.Errorf("line %d: %w", s.line+1, err)
	}
	return nil
}

// scanLinesOnce is bufio.ScanLines, but does not search a long line again for each part that a pipe delivers.
func scanLinesOnce() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if searched > 0 && !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		advance, line, err := bufio.ScanLines(data, atEOF)
		if searched = 0; advance == 0 {
			searched = len(data)
		}
		return advance, line, err
	}
}

// take adds a line to a label's draft, which may be nil, and returns the draft that is open after it.
func (s *splitter) take(label string, d *draft, text []byte) *draft {
	if len(text) == 0 {
		return d
	}
	switch first := text[0]; {
	case d != nil && d.folded && !bytes.HasPrefix(text, []byte(`{"schema"`)) && string(text) != "{":
		return s.extendFolded(label, d, text)
	case first == '{':
		return s.start(label, d, text)
	case first == '}':
		if d != nil {
			s.addLine(d, text[:1])
			s.finish(label, d)
		}
		return s.take(label, nil, bytes.TrimLeft(text, "}, "))
	case first == ' ', first == '\t', first == '"', first == ']':
		text = trimIndent(text)
		// The brace that opened this report ended a message, or a report that was cut short.
		if bytes.HasPrefix(text, []byte(`"schema":`)) && (d == nil || d.opens) {
			d = s.start(label, d, []byte("{"))
		}
		if d != nil {
			s.addLine(d, text)
		}
	}
	return d
}

func (s *splitter) start(label string, unfinished *draft, text []byte) *draft {
	if unfinished != nil {
		s.finish(label, unfinished)
	}
	d := &draft{Piece: Piece{Line: s.line}}
	s.drafts[label] = d
	if len(bytes.TrimSpace(text)) == 1 {
		if len(s.drafts) < fewDrafts {
			d.Text = make([]byte, 0, min(s.lastSize+s.lastSize/16, 1<<20))
		}
		s.add(d, []byte("{\n"))
		return d
	}
	if d.folded = label != ""; d.folded {
		return s.extendFolded(label, d, text)
	}
	s.add(d, text)
	if bytes.HasSuffix(bytes.TrimSpace(text), []byte("}")) {
		s.finish(label, d)
		return nil
	}
	return d
}

func (s *splitter) extendFolded(label string, d *draft, text []byte) *draft {
	s.add(d, text)
	const maxRescanned = 1 << 20 // keeps the time linear; a longer one ends with the label's next report
	if text[len(text)-1] == '}' && len(d.Text) < maxRescanned && s.outliner.Outline(d.Text).Size > 0 {
		s.finish(label, d)
		return nil
	}
	return d
}

func (s *splitter) add(d *draft, text []byte) {
	d.Text = append(d.Text, text...)
	s.pending += len(text)
}

func (s *splitter) addLine(d *draft, line []byte) {
	d.opens = bytes.HasSuffix(line, []byte("{"))
	if d.packed == nil && len(s.drafts) < fewDrafts {
		s.add(d, line)
		s.add(d, []byte("\n"))
		return
	}
	before := len(d.packed)
	d.packed = s.phrases.shorten(d.packed, line)
	s.pending += len(d.packed) - before
}

func (s *splitter) finish(label string, d *draft) {
	delete(s.drafts, label)
	s.pending -= len(d.Text) + len(d.packed)
	if d.packed != nil {
		d.Text, d.packed = s.phrases.expand(slices.Grow(d.Text, min(s.lastSize, 1<<20)), d.packed), nil
	}
	s.lastSize = len(d.Text)
	s.emit(d.Piece)
	d.Text = nil
}

func trimIndent(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

// cutLabel takes off what srun --label (" 7: ", "P0 7: "), pdsh ("node7: ") or kubectl logs --prefix ("[pod/a/b] ") adds.
func cutLabel(line []byte) (label, text []byte) {
	rest := trimIndent(line)
	if bytes.HasPrefix(rest, []byte("[pod/")) {
		label, text, _ = bytes.Cut(rest, []byte("] "))
		return label, text
	}
	for i, c := range rest {
		switch {
		case c >= '0' && c <= '9', c >= 'a' && c <= 'z', c >= 'A' && c <= 'Z', c == '-', c == '.', c == '_', c == ' ' && rest[0] == 'P':
		case c == ':' && i > 0 && i+1 < len(rest) && rest[i+1] == ' ':
			return rest[:i], rest[i+2:]
		default:
			return nil, line
		}
	}
	return nil, line
}
