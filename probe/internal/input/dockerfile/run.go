package dockerfile

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"envcheck/probe/internal/input/script"
)

func (b *build) run(node *parser.Node, s *stage) error {
	args := arguments(node)
	if len(args) == 0 {
		return nil
	}
	mountFiles(node, s)
	if node.Attributes["json"] {
		return s.Exec(args, node.StartLine)
	}
	script, followable := b.script(node, args[0])
	if !followable {
		return nil
	}
	// SHELL ["conda", "run", "-n", "name", "bash", "-c"] chooses where every RUN installs.
	if i := slices.IndexFunc(s.shell, func(arg string) bool { return arg == "-n" || arg == "--name" }); i > 0 && i+1 < len(s.shell) {
		if err := s.Exec([]string{"conda", "activate", s.shell[i+1]}, node.StartLine); err != nil {
			return err
		}
	}
	if len(s.shell) > 0 && slices.Contains([]string{"powershell", "pwsh", "cmd"}, strings.TrimSuffix(path.Base(s.shell[0]), ".exe")) || b.escape != '\\' {
		if s.Run(script) != nil {
			s.Unreadable(script.Text, node.StartLine)
		}
		return nil
	}
	return s.Run(script)
}

func mountFiles(node *parser.Node, s *stage) {
	for _, flag := range node.Flags {
		mount, isMount := strings.CutPrefix(flag, "--mount=")
		settings := map[string]string{}
		for setting := range strings.SplitSeq(mount, ",") {
			key, value, _ := strings.Cut(setting, "=")
			settings[key] = value
		}
		if isMount && cmp.Or(settings["type"], "bind") == "bind" && settings["from"] == "" {
			s.Copy(cmp.Or(settings["source"], settings["src"]), cmp.Or(settings["target"], settings["dst"], settings["destination"]))
		}
	}
}

// script returns the text that the shell is given. It reports false for a heredoc in another language.
func (b *build) script(node *parser.Node, command string) (script.Script, bool) {
	var documents strings.Builder
	for _, doc := range node.Heredocs {
		documents.WriteString(doc.Content + doc.Name + "\n")
	}
	last := node.EndLine - strings.Count(documents.String(), "\n")
	inCommand, inDocuments := b.lineFinder(node.StartLine, last, command), script.LineFinder(documents.String(), last+1)
	if len(node.Heredocs) == 1 && parser.MustParseHeredoc(command) != nil {
		content := node.Heredocs[0].Content
		first, _, _ := strings.Cut(strings.TrimSpace(content), "\n")
		return script.Script{Text: content, LineAt: inDocuments}, !strings.HasPrefix(first, "#!") || strings.Contains(first, "sh")
	}
	return script.Script{Text: command + "\n" + documents.String(), LineAt: func(offset int) int {
		if offset > len(command) && documents.Len() > 0 {
			return inDocuments(offset - len(command) - 1)
		}
		return inCommand(offset)
	}}, true
}

// lineFinder joins the lines of an instruction as the parser did, to tell from which one each byte of its command came.
func (b *build) lineFinder(first, last int, command string) func(offset int) int {
	var joined strings.Builder
	var ends []int
	for _, line := range b.lines[first-1 : min(max(last, first), len(b.lines))] {
		if bare := strings.TrimSpace(line); bare != "" && bare[0] != '#' {
			joined.WriteString(strings.TrimSuffix(strings.TrimRight(line, " "), string(b.escape)))
		}
		ends = append(ends, joined.Len())
	}
	start := len(strings.TrimRight(joined.String(), " ")) - len(strings.TrimRight(command, " "))
	return func(offset int) int { return first + min(sort.SearchInts(ends, start+offset+1), len(ends)-1) }
}
