package errorlog

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"envcheck/probe/internal/secrets"
)

const escape = 0x1b

// plain drops colour codes, and the zero bytes that a crash or a network disk leaves in a log, in place.
func plain(chunk []byte) []byte {
	if kept := bytes.IndexByte(chunk, 0); kept >= 0 {
		for _, b := range chunk[kept:] {
			chunk[kept] = b
			kept += (int(b) + 0xff) >> 8 // no branch, since binary data would defeat its prediction
		}
		chunk = chunk[:kept]
	}
	kept := bytes.IndexByte(chunk, escape)
	if kept < 0 {
		return chunk
	}
	for rest := chunk[kept:]; len(rest) > 0; {
		code := codeLength(rest)
		from := max(code, 1)
		end := len(rest)
		if next := bytes.IndexByte(rest[from:], escape); next >= 0 {
			end = from + next
		}
		kept += copy(chunk[kept:], rest[code:end])
		rest = rest[end:]
	}
	return chunk[:kept]
}

// codeLength is 0 for an escape that starts no whole code, as at the end of a chunk.
func codeLength(code []byte) int {
	if len(code) < 2 || code[1] != '[' {
		return 0
	}
	for i := 2; i < len(code) && code[i] >= ' ' && code[i] <= '~'; i++ {
		if code[i] >= '@' {
			return i + 1
		}
	}
	return 0
}

// Text returns a part of a log without its colour codes and binary bytes.
func Text(raw []byte) string {
	return strings.Map(func(r rune) rune {
		if r == utf8.RuneError || r == '\ufeff' || unicode.IsControl(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, string(plain(bytes.Clone(raw))))
}

// quote returns the part of a line around the phrase at an offset, without a progress bar that the line overwrote.
func quote(line []byte, at int) string {
	const before, shown = 160, 360
	start := bytes.LastIndexByte(line[:at], '\r') + 1
	if end := bytes.IndexByte(line[at:], '\r'); end >= 0 {
		line = line[:at+end]
	}
	// Secrets go first: a cut URL no longer looks like one.
	quoted := []rune(strings.TrimSpace(secrets.WithoutSecrets(Text(line[start:]))))
	if lead := utf8.RuneCountInString(secrets.WithoutSecrets(Text(line[start:at]))); len(quoted) > shown && lead > before {
		quoted = append([]rune("…"), quoted[min(lead-before, len(quoted)):]...)
	}
	if len(quoted) > shown {
		quoted = append(quoted[:shown], '…')
	}
	return string(quoted)
}
