package secrets

import (
	"strings"
	"testing"
)

func TestExcerptHidesAPasswordThatItCuts(t *testing.T) {
	if got := Excerpt("x @ https://me:" + strings.Repeat("s3", 50) + "@example.org/x"); got != `"x @ https://example.org/x"` {
		t.Errorf("got %s", got)
	}
}
