package report

import (
	"slices"
	"testing"
)

func TestWrapCommand(t *testing.T) {
	for command, want := range map[string][]string{
		`pip install  a`:                       {`pip install  a`},
		`pip install 'numpy  < 2' scipy`:       {`pip install \`, `  'numpy  < 2' \`, `  scipy`},
		`echo "a \" b c d e f g h i" j`:        {`echo \`, `  "a \" b c d e f g h i" \`, `  j`},
		`cd my\ long\ folder\ name`:            {`cd \`, `  my\ long\ folder\ name`},
		`unset NAME # and then start it again`: {`unset NAME \`, `  # and then start it again`},
	} {
		if got := wrapCommand(command, 20); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		"one two three":              {"one two", "three"},
		"/opt/envs/train/lib":        {"/opt/envs/", "train/lib"},
		"at https://example.org/a/b": {"at", "https://example.org/a/b"},
		"a\nb":                       {`a\nb`},
	} {
		if got := wrap(text, 10); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestMarkdownText(t *testing.T) {
	for text, want := range map[string]string{
		"1.10.0 for sm_86": "1.10.0 for sm_86",
		"1. first":         `1\. first`,
		"    - item":       `\- item`,
		"# title":          `\# title`,
		"_a_ `b` &amp;":    "\\_a\\_ \\`b\\` \\&amp;",
		"<b>":              `&lt;b\>`,
	} {
		if got := markdownText(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got := codeFence("echo ```"); len(got) <= len("```") {
		t.Errorf("the code closes the fence %s", got)
	}
	if got, want := markdownLink("https://example.org/><b>"), `https://example.org/\>&lt;b\>`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
