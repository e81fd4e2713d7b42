package savedreport

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"envcheck/internal/jsonscan"
)

// docs/limits.md states these. The first two hold for a report, and for the text before the first.
const (
	maxReportMiB  = 64
	maxLines      = 1_000_000
	maxPendingMiB = 1024
	maxDrafts     = 100_000
)

const (
	// With more drafts open than this, their lines are packed.
	fewDrafts = 64
	// A draft grows by parts of this size, so that a long one is not copied again and again.
	partSize = 1 << 20
)

// Piece is the text of one report, which may be damaged, or of other JSON.
type Piece struct {
	Text []byte
	// Line is where in the stream it starts.
	Line int
}

// draft is the unfinished piece of one label.
type draft struct {
	Piece
	// parts holds what comes before Text, and packed the lines after it, where many drafts are open.
	parts  [][]byte
	packed []byte
	// size and lines measure it unpacked; held is its share of what is pending.
	size, lines, held int
	// folded is set for a one-line report that the launcher cuts into several.
	folded  bool
	scanned jsonscan.Scanner
	// opens is set where the last line, not being the first, ends with a brace.
	opens bool
}

// Splitter finds the JSON objects of one stream.
type Splitter struct {
	drafts   map[string]*draft
	line     int
	pending  int
	lastSize int
	pool     linePool
	outliner Outliner
	emit     func(Piece)
	// emitted is set from the first report on, and begun also once an unfinished one has been seen.
	emitted, begun bool
}

// Split emits each JSON object from the first report on, without its labels and the messages among its lines.
func (s *Splitter) Split(r io.Reader, emit func(Piece)) error {
	s.drafts, s.pool.numbers, s.emit = map[string]*draft{}, map[string]uint16{}, emit
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 256<<10), maxReportMiB<<20)
	lines.Split(scanLinesOnce())
	var label string
	var current *draft
	for lines.Scan() && lines.Err() == nil {
		if s.line++; s.line == maxLines+1 && !s.Begun() {
			return fmt.Errorf("no report in %d lines, which is the limit", maxLines)
		}
		name, text := cutLabel(lines.Bytes())
		if string(name) != label {
			label, current = string(name), s.drafts[string(name)]
		}
		if current = s.take(label, current, text); current == nil {
			continue
		}
		switch {
		case current.size > maxReportMiB<<20, current.lines > maxLines:
			return fmt.Errorf("line %d: a report of more than %d MiB or %d lines, which is the limit", current.Line, maxReportMiB, maxLines)
		case s.pending > maxPendingMiB<<20, len(s.drafts) > maxDrafts:
			return fmt.Errorf("line %d: more than %d unfinished reports or %d MiB of them, which is the limit", s.line, maxDrafts, maxPendingMiB)
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("line %d: longer than %d MiB, which is the limit", s.line+1, maxReportMiB)
	} else if err != nil {
		return fmt.Errorf("line %d: %w", s.line+1, err)
	}
	for _, d := range slices.SortedFunc(maps.Values(s.drafts), func(a, b *draft) int { return a.Line - b.Line }) {
		s.finish("", d)
	}
	return nil
}

// Begun reports whether a report has started so far. The reader that Split was given may ask.
func (s *Splitter) Begun() bool {
	var head []byte
	for _, d := range s.drafts {
		if s.begun {
			break
		}
		if len(d.parts) > 0 {
			head = append(head[:0], d.parts[0]...)
		} else {
			head = s.pool.expand(append(head[:0], d.Text...), d.packed)
		}
		s.begun = s.isReport(head)
	}
	return s.begun
}

// isReport looks for the keys first, which spares the outline of each line of a JSON log.
func (s *Splitter) isReport(text []byte) bool {
	return (bytes.Contains(text, []byte(`schema"`)) || bytes.Contains(text, []byte(`envcheck"`))) && s.outliner.Outline(text).IsReport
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
func (s *Splitter) take(label string, d *draft, text []byte) *draft {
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

func (s *Splitter) start(label string, unfinished *draft, text []byte) *draft {
	if unfinished != nil {
		s.finish(label, unfinished)
	}
	d := &draft{Piece: Piece{Line: s.line}, held: len(label)}
	s.pending += d.held
	s.drafts[label] = d
	if len(bytes.TrimSpace(text)) == 1 {
		if len(s.drafts) < fewDrafts {
			d.Text = make([]byte, 0, min(s.lastSize+s.lastSize/16, partSize))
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

func (s *Splitter) extendFolded(label string, d *draft, text []byte) *draft {
	s.add(d, text)
	if d.scanned.Follow(text); d.scanned.Closed && text[len(text)-1] == '}' {
		s.finish(label, d)
		return nil
	}
	return d
}

// add appends a line, or a bit of a folded one, as it is.
func (s *Splitter) add(d *draft, text []byte) {
	// One byte is left for the end of the line.
	if need := len(d.Text) + len(text) + 1; need > cap(d.Text) && need > partSize && d.lines > 1 {
		d.parts, d.Text = append(d.parts, d.Text), make([]byte, 0, max(partSize, len(text)+1))
	}
	d.Text = append(d.Text, text...)
	s.count(d, len(text), len(text))
}

func (s *Splitter) count(d *draft, size, held int) {
	d.lines++
	d.size += size
	d.held += held
	s.pending += held
}

func (s *Splitter) addLine(d *draft, line []byte) {
	d.opens = len(line) > 0 && line[len(line)-1] == '{'
	if d.packed == nil && len(s.drafts) < fewDrafts {
		s.add(d, line)
		d.Text = append(d.Text, '\n')
		return
	}
	before := len(d.packed)
	d.packed = s.pool.shorten(d.packed, line)
	s.count(d, len(line), len(d.packed)-before)
}

func (s *Splitter) finish(label string, d *draft) {
	delete(s.drafts, label)
	s.pending -= d.held
	if d.parts != nil {
		d.Text, d.parts = bytes.Join(append(d.parts, d.Text), nil), nil
	}
	if d.packed != nil {
		d.Text, d.packed = s.pool.expand(slices.Grow(d.Text, d.size+d.lines-len(d.Text)), d.packed), nil
	}
	s.lastSize = len(d.Text)
	if s.emitted = s.emitted || s.isReport(d.Text); s.emitted {
		s.begun = true
		s.emit(d.Piece)
	}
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
