// Package secrets keeps passwords and tokens out of reports and messages.
package secrets

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"envcheck/internal/dataset"
	"envcheck/probe/internal/text"
)

// Hidden stands where a secret was.
const Hidden = "REDACTED"

// vocabulary is data/probe/secrets.toml, which explains the fields.
type vocabulary struct{ Labels, Prefixes []string }

var known = dataset.Lazy[vocabulary]("probe/secrets.toml")

var (
	url      = text.LazyRegexp(`[A-Za-z][\w+]*://[^\s"]+`)
	assigned = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)((?:` + strings.Join(known().Labels, "|") + `)=|\bbearer )[^\s"&=][^\s"&]*`)
	})
	argument = sync.OnceValue(func() *regexp.Regexp {
		label := `(?:` + strings.Join(known().Labels, "|") + `|[_-]key|[_-]pass|[_-]auth)`
		return regexp.MustCompile(`(?i)(\B-[\w.-]*` + label + `\s+|` + label + `=)(?:'[^']*'|"[^"]*"|[^\s'"])+`)
	})
	token = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:` + strings.Join(known().Prefixes, "|") + `)[A-Za-z0-9]{16}[\w-]*|\b(?:glpat|nvapi)-[\w-]{20,}`)
	})
)

// NamesSecret reports whether s has a word, such as "token", by which a secret is labelled.
func NamesSecret(s string) bool {
	return text.ContainsAny(strings.ToLower(s), known().Labels...)
}

// WithoutSecrets removes the credentials of each URL in s, values labelled as secrets, and tokens of well-known shapes.
func WithoutSecrets(s string) string {
	if strings.Contains(s, "://") {
		s = url().ReplaceAllStringFunc(s, PublicURL)
	}
	if strings.Contains(s, "=") && NamesSecret(s) || strings.Contains(s, "earer ") {
		s = assigned().ReplaceAllString(s, "${1}"+Hidden)
	}
	if text.ContainsAny(s, known().Prefixes...) {
		s = token().ReplaceAllString(s, Hidden)
	}
	return s
}

// WithoutSecretArguments hides in a command line the values of the options and variables that are named like secrets.
func WithoutSecretArguments(command string) string {
	return argument().ReplaceAllString(command, "${1}"+Hidden)
}

// PublicURL drops a URL's user, password, conda token, query and fragment. It accepts what net/url refuses,
// such as a password with an unescaped slash.
func PublicURL(address string) string {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok {
		return address
	}
	authority, _, _ := strings.Cut(rest, "/")
	if _, port, _ := strings.Cut(authority, ":"); !strings.Contains(authority, "@") && strings.Trim(port, "0123456789") != "" {
		authority = rest
	}
	rest = rest[strings.LastIndex(authority, "@")+1:]
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	if before, after, ok := strings.Cut(rest, "/t/"); ok && scheme != "file" {
		_, after, _ = strings.Cut(after, "/")
		rest = before + "/" + after
	}
	return scheme + "://" + rest
}

// Excerpt quotes the start of a piece of input for a message. Secrets go first: a cut URL no longer looks like one.
func Excerpt(s string) string {
	const shown, searched = 60, 4096
	if len(s) > searched {
		s, _, _ = strings.Cut(s[:searched], "://")
	}
	runes := []rune(WithoutSecrets(s))
	if len(runes) > shown {
		runes = append(runes[:shown], '…')
	}
	return strconv.Quote(string(runes))
}
