// Package savedreport reads envcheck's reports, finds them in a stream, and tells which are alike without decoding them.
package savedreport

import (
	"bytes"
	"encoding/json"
	"hash/maphash"
	"strconv"
	"strings"
	"sync"

	"envcheck/internal/jsonscan"
	"envcheck/probe/env"
)

// Outline is what one quick pass learns of a report.
type Outline struct {
	// Size is the length of the JSON object, or 0 if it does not end.
	Size int
	// IsReport tells a report, whole or not, from other JSON.
	IsReport bool
	Host     string
	// Likeness is equal for reports that differ only in host, UUIDs, sources, folders, findings and free memory.
	// It covers the punctuation of all of it, so a damaged report is not like a whole one.
	Likeness string
	// Memory holds each GPU or slice whose free memory is known.
	Memory []env.Memory
}

var seeds = sync.OnceValue(func() [2]maphash.Seed { return [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()} })

// Outliner keeps its buffers from one report to the next.
type Outliner struct {
	kept    []byte
	folders map[string]int
}

// Outline reads the JSON object that raw starts with.
func (o *Outliner) Outline(raw []byte) Outline {
	var (
		found         Outline
		key           []byte
		memory        env.Memory
		depth         int
		inEnvironment bool
	)
	kept := o.kept[:0]
	o.folders = map[string]int{}
	for i := 0; i < len(raw) && found.Size == 0; i++ {
		switch c := raw[i]; c {
		case ' ', '\n', '\r', '\t':
		case '"':
			end := jsonscan.StringEnd(raw, i+1)
			if end < 0 {
				return found
			}
			text := raw[i+1 : end]
			i, kept = end, append(kept, c)
			switch {
			case jsonscan.IsKey(raw[end+1:]):
				key, kept = text, append(kept, text...)
				if depth == 1 {
					inEnvironment = string(key) == "environment"
					found.IsReport = found.IsReport || string(key) == "schema" || string(key) == "envcheck"
				}
			case !inEnvironment, string(key) == "source", string(key) == "uuid":
			case depth == 2 && string(key) == "host":
				_ = json.Unmarshal(raw[end-len(text)-1:end+1], &found.Host) // it then goes by its place in the stream
			case string(key) == "path":
				kept = o.appendPath(kept, text)
			case bytes.HasPrefix(text, []byte("GPU-")) && bytes.HasSuffix(key, []byte("_DEVICES")):
				kept = append(kept, "GPU-"...)
			default:
				kept = append(kept, text...)
			}
		case '{', '[':
			depth++
			kept = append(kept, c)
		case '}', ']':
			if memory.FreeMiB != nil && c == '}' {
				found.Memory, memory = append(found.Memory, memory), env.Memory{}
			}
			kept = append(kept, c)
			if depth--; depth == 0 {
				found.Size = i + 1
			}
		case ':', ',':
			kept = append(kept, c)
		default:
			word := jsonscan.Word(raw[i:])
			i += len(word) - 1
			if bytes.HasPrefix(key, []byte("memory_")) {
				word = noteMemory(&memory, string(key), word)
			}
			kept = append(append(kept, word...), ' ')
		}
	}
	o.kept = kept
	for _, seed := range seeds() {
		found.Likeness += strconv.FormatUint(maphash.Bytes(seed, kept), 16) + " "
	}
	return found
}

// noteMemory returns what of the number counts towards the likeness.
func noteMemory(memory *env.Memory, key string, number []byte) []byte {
	switch mib, err := strconv.Atoi(string(number)); {
	case err != nil || mib < 0:
	case key == "memory_total_mib":
		memory.TotalMiB = mib
	case key == "memory_free_mib":
		memory.FreeMiB = &mib
		return nil
	}
	return number
}

// appendPath keeps of a full path its last name, and which other paths share its folder.
func (o *Outliner) appendPath(kept, path []byte) []byte {
	slash := bytes.LastIndexByte(path, '/')
	if slash < 0 || !strings.ContainsRune("/~", rune(path[0])) {
		return append(kept, path...)
	}
	number, seen := o.folders[string(path[:slash])]
	if !seen {
		number = len(o.folders)
		o.folders[string(path[:slash])] = number
	}
	return append(strconv.AppendInt(kept, int64(number), 10), path[slash:]...)
}
