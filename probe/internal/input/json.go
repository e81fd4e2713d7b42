package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"envcheck/internal/nesting"
	"envcheck/probe/internal/secrets"
	"envcheck/probe/internal/text"
)

// jsonStart returns the offset of the JSON value that a document holds after any chatter, or -1.
func jsonStart(d Document) int {
	offset := 0
	for raw := range strings.Lines(d.Text) {
		if line := strings.TrimSpace(raw); !isChatter(line) {
			start := offset + strings.Index(raw, line)
			// A log line and a TOML table start with a bracket too.
			inner := strings.TrimLeft(d.Text[start+1:], " \t\r\n")
			if line[0] == '{' || line[0] == '[' && (inner == "" || inner[0] == '{' || inner[0] == ']') {
				return start
			}
			break
		}
		offset += len(raw)
	}
	return -1
}

// decodeJSON decodes the value at start, and makes sure that only chatter follows it.
func decodeJSON(d Document, start int, into any) error {
	if strings.Count(d.Text, "{") > maxEntries {
		return d.errTooMany()
	}
	if err := nesting.CheckJSON(d.Text[start:]); err != nil {
		return fmt.Errorf("%s: %w", d.Name, err)
	}
	decoder := json.NewDecoder(strings.NewReader(d.Text[start:]))
	if err := decoder.Decode(into); err != nil {
		return jsonError(d, start, err)
	}
	end := start + int(decoder.InputOffset())
	for number, line := range text.Lines(d.Text[end:]) {
		if !isChatter(line) {
			return fmt.Errorf("%s: more follows the end of the JSON: %s", d.source(lineAt(d, end)+number-1), secrets.Excerpt(line))
		}
	}
	return nil
}

func jsonError(d Document, start int, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s: malformed JSON: %w", d.source(lineAt(d, start+int(syntax.Offset)-1)), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: %s must be %s, found %s",
			d.source(lineAt(d, start+int(mismatch.Offset)-1)), mismatch.Field, jsonKind(mismatch.Type), mismatch.Value)
	}
	if !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", d.Name, err)
	}
	return fmt.Errorf("%s: malformed JSON: it is cut short", d.source(lineAt(d, len(d.Text)-1)))
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a whole number"
	}
}

func lineAt(d Document, offset int) int {
	return 1 + strings.Count(d.Text[:max(0, min(offset, len(d.Text)))], "\n")
}

// readJSONList calls add for each entry of the list at start. An entry that add refuses becomes a problem.
func readJSONList[Entry any](l *listing, start int, add func(line int, entry Entry) bool) {
	decoder := json.NewDecoder(strings.NewReader(l.Text[start:]))
	if _, err := decoder.Token(); err != nil {
		return
	}
	line, counted := 1, 0
	for decoder.More() && l.rows+len(l.found.Problems) <= maxEntries {
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			return // decodeJSON has reported it
		}
		offset := start + int(decoder.InputOffset()) - len(raw)
		line, counted = line+strings.Count(l.Text[counted:offset], "\n"), offset
		var entry Entry
		if json.Unmarshal(raw, &entry) != nil || !add(line, entry) {
			var named struct{ Name string }
			_ = json.Unmarshal(raw, &named) // the name only makes the problem clearer
			l.skip(line, strings.TrimSpace(named.Name+" "+strings.Join(strings.Fields(string(raw)), " ")))
		}
	}
}
