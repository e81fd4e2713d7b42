package text

import (
	"strings"
	"testing"
)

func TestCleanLeavesOneKindOfPrompt(t *testing.T) {
	for _, prompt := range []string{
		"$ ", "(base) me@box:~/a b$ ", "root@0a1b:/# ", "[me@box work]$ ", "(venv) me@mac work % ", "bash-5.1# ", "❯ ",
		`(base) PS C:\Users\me> `, `C:\work>`, "In [3]: ", "\x1b]0;title\a\x1b[01;32mme@box\x1b[00m:~$ ",
	} {
		if got, err := Clean([]byte(prompt + "pip list")); err != nil || got != "$ pip list\n" {
			t.Errorf("%q: got %q, %v", prompt, got, err)
		}
	}
}

func TestCleanLeavesContent(t *testing.T) {
	for _, line := range []string{
		"  - torch>=2", "# a comment", "#1 priority", "[tool.uv]", "    --hash=sha256:00", "torch @ git+ssh://git@example.org/t # x",
		"| 30%   35C    P8 |   0  On   | 00000000:01:00.0 |", "11.0 is too old", "RUN echo $HOME > x", ">=3.8",
	} {
		if got, err := Clean([]byte(line)); err != nil || got != line+"\n" {
			t.Errorf("%q: got %q, %v", line, got, err)
		}
	}
}

func TestCleanKeepsIndentationUnderPrefixes(t *testing.T) {
	const clean = "dependencies:\n  - pip:\n      - \"torch==2.4.0\"\n\nRUN pip install \\\n    torch\n"
	for _, prefix := range []string{
		"> ", "> > ", "2026-01-02T03:04:05.1234567Z ", "[2026-01-02T03:04:05.123Z] ", "build\tRun\t2026-01-02T03:04:05.1Z ",
		"#7 12.34 ", " => => # ", "train-1  | ", "[rank0]: ", "(Worker pid=41) ", "> 03:04:05 #7 0.5 ",
	} {
		var saved strings.Builder
		for line := range strings.Lines(clean) {
			saved.WriteString(strings.TrimRight(prefix+line, " \n") + "\r\n")
		}
		typeset := strings.NewReplacer(`"t`, "“t", `0"`, "0”", "  -", "\u00a0\u00a0-").Replace(saved.String())
		if got, err := Clean([]byte(typeset)); err != nil || got != clean {
			t.Errorf("%q: got %q, %v", prefix, got, err)
		}
	}
}
