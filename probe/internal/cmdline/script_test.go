package cmdline

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// folders is a machine on which every path is a folder.
type folders struct{}

func (folders) IsDir(string) bool                   { return true }
func (folders) IsFile(string) bool                  { return false }
func (folders) Text(string, int64) (string, error)  { return "", fs.ErrNotExist }
func (folders) Resolve(path string) (string, error) { return path, nil }

func TestScriptAgreesWithBash(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	if err := os.WriteFile(filepath.Join(dir, "show"), []byte("#!/bin/sh\nprintf '%s|' \"$@\" \"$A\" \"$PWD\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	path := dir + ":" + os.Getenv("PATH")
	for _, script := range []string{
		`show "$@" $1 "$*" "${@:2}" '$1' a\ b {x,y}z ""`,
		`shift; A=$1 show "${2:-none}" "${3:-a b}" ${3:-a b} ${3:+"$3"} ${3:-"ab"}`,
		`A=1; B="$A 2"; B+=" 3"; show $B "${#B}" $((A + 1)) "${B// /-}"`,
		`export A; A=1; (A=2); A=3 :; show ~/x`,
		`export A=1; unset A; : "${A:=2}"; show "$A"`,
		`X=(a "b c"); X+=(d); show "${X[@]}" ${X[1]} "${#X[@]}"`,
		`cd "$(dirname "$0")/.." && exec show "$(pwd)" "$(basename "$0")" "$(dirname a)" "$(dirname /a)" "$(dirname a/../b/)"`,
		`declare -x A=1; export "A=$A 2"; true || A=3; show | cat`,
		"show " + Join([]string{"a=b", "it's", "$x y", "--c=d", "é\n", ""}),
	} {
		args := []string{filepath.Join(dir, "job"), "one two", "three"}
		cmd := exec.CommandContext(t.Context(), bash, append([]string{"-c", script}, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + path, "HOME=/home"}
		want, runErr := cmd.Output()
		c, err := ReadScript("", script, Command{Args: args, Dir: dir, Vars: map[string]string{"PATH": path, "HOME": "/home"}}, folders{})
		if err != nil || runErr != nil {
			t.Errorf("%s: %v; bash: %v", script, err, runErr)
		} else if got := strings.Join(append(c.Args[1:], c.Vars["A"], c.Dir, ""), "|"); got != string(want) {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}
