package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"envcheck/matrix"
)

const repository = testdata + "/.."

func manualPage(t *testing.T, path string) string {
	t.Helper()
	return string(readFile(t, filepath.Join(repository, path)))
}

func TestManualHasEveryRule(t *testing.T) {
	var want, got []string
	for _, rule := range matrix.Rules() {
		want = append(want, rule.ID+": "+rule.Doc)
	}
	section := regexp.MustCompile(`(?s)^(\S+)\n\*\*Cause:\*\* ([^\n]+)\.\n.*\*\*Cure:\*\* \S`)
	for _, text := range strings.Split(manualPage(t, "docs/rules.md"), "\n### ")[1:] {
		parts := section.FindStringSubmatch(text)
		if parts == nil {
			t.Fatalf("no cause and cure in %q", text)
		}
		got = append(got, parts[1]+": "+strings.ReplaceAll(parts[2], "`", ""))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("docs/rules.md (-rules +page):\n%s", diff)
	}
}

func TestManualHasEveryFlag(t *testing.T) {
	page, flags := manualPage(t, "docs/commands.md"), regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?(--[a-z-]+)`)
	for _, command := range []string{"", "run", "suggest", "explain", "compare", "matrix torch"} {
		help, err := exec.CommandContext(t.Context(), "envcheck", strings.Fields(command+" --help")...).Output()
		found := flags.FindAllStringSubmatch(string(help), -1)
		if err != nil || len(found) == 0 {
			t.Fatalf("envcheck %s --help lists no flags: %v", command, err)
		}
		for _, flag := range found {
			if !strings.Contains(page, "`"+flag[1]) {
				t.Errorf("docs/commands.md lacks %s of envcheck %s", flag[1], command)
			}
		}
	}
}

func TestManualHasNoDeadLink(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	readme := filepath.Join(repository, "README.md")
	for _, page := range slices.Concat(glob(t, "../docs/*.md"), glob(t, "../docs/dev/*.md"), []string{readme}) {
		name, _ := filepath.Rel(repository, page)
		if page != readme && !strings.Contains(manualPage(t, "README.md"), "("+filepath.ToSlash(name)+")") {
			t.Errorf("the README does not list %s", page)
		}
		for _, parts := range link.FindAllStringSubmatch(string(readFile(t, page)), -1) {
			target := page
			if parts[1] != "" {
				target = filepath.Join(filepath.Dir(page), parts[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if parts[2] != "" && !slices.Contains(anchors(string(readFile(t, target))), parts[2]) {
				t.Errorf("%s: %s has no heading %s", page, target, parts[2])
			}
		}
	}
}

func anchors(page string) []string {
	var names []string
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

func TestManualShowsRealOutput(t *testing.T) {
	for page, args := range map[string][]string{"README.md": {"-"}, "docs/diagnose.md": {"suggest", "-"}} {
		cmd := exec.CommandContext(t.Context(), "envcheck", append(args, "--gpu", "RTX 3090")...)
		cmd.Stdin = strings.NewReader("torch==1.10.0\ntorchvision==0.11.1\n")
		out, _ := cmd.Output()
		// A later plan names the newest release, and so changes with every update of the matrix.
		shown, _, _ := strings.Cut(string(out), "\nPlan 2")
		if shown == "" || !strings.Contains(manualPage(t, page), shown) {
			t.Errorf("%s does not show:\n%s", page, shown)
		}
	}
}
