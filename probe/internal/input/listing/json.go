package listing

import (
	"encoding/json"
	"strings"

	"envcheck/probe/internal/input/document"
)

// readJSONList calls add for each entry of the list at start. An entry that add refuses becomes a problem.
func readJSONList[Entry any](l *listing, start int, add func(line int, entry Entry) bool) {
	decoder := json.NewDecoder(strings.NewReader(l.Text[start:]))
	if _, err := decoder.Token(); err != nil {
		return
	}
	line, counted := 1, 0
	for decoder.More() && l.rows+len(l.found.Problems) <= document.MaxEntries {
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			return // DecodeJSON has reported it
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
