package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"envcheck/internal/jsonscan"
	"envcheck/probe/internal/secrets"
	"envcheck/probe/internal/text"
)

// JSONStart returns the offset of the JSON value that a document holds after any chatter, or -1.
func (d Document) JSONStart() int {
	offset := 0
	for raw := range strings.Lines(d.Text) {
		if line := strings.TrimSpace(raw); !IsChatter(line) {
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

// DecodeJSON decodes the value at start, and makes sure that only chatter follows it.
func (d Document) DecodeJSON(start int, into any) error {
	if strings.Count(d.Text, "{") > MaxEntries {
		return d.TooMany()
	}
	if err := jsonscan.CheckSize(d.Text[start:]); err != nil {
		return fmt.Errorf("%s: %w", d.Name, err)
	}
	decoder := json.NewDecoder(strings.NewReader(d.Text[start:]))
	if err := decoder.Decode(into); err != nil {
		return d.jsonError(start, err)
	}
	end := start + int(decoder.InputOffset())
	for number, line := range text.Lines(d.Text[end:]) {
		if !IsChatter(line) {
			return fmt.Errorf("%s: more follows the end of the JSON: %s", d.Source(d.lineAt(end)+number-1), secrets.Excerpt(line))
		}
	}
	return nil
}

func (d Document) jsonError(start int, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s: malformed JSON: %w", d.Source(d.lineAt(start+int(syntax.Offset)-1)), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: %s must be %s, found %s",
			d.Source(d.lineAt(start+int(mismatch.Offset)-1)), mismatch.Field, jsonKind(mismatch.Type), mismatch.Value)
	}
	if !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", d.Name, err)
	}
	return fmt.Errorf("%s: malformed JSON: it is cut short", d.Source(d.lineAt(len(d.Text)-1)))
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

func (d Document) lineAt(offset int) int {
	return 1 + strings.Count(d.Text[:max(0, min(offset, len(d.Text)))], "\n")
}
