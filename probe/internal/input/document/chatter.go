package document

import (
	"slices"
	"strings"
)

// chatter starts the lines that surround a listing: comments, commands, and the remarks of pip, uv, conda and docker.
var chatter = []string{
	"#", "$", "@EXPLICIT", "List of packages in environment", "packages in environment at", "Using Python ",
	"WARNING:", "DEPRECATION:", "warning:", "[notice]", "You are using pip version", "You should consider upgrading",
	"Note: you may need to restart", "--->", "Removing intermediate container", "Step ",
	"conda list", "mamba list", "micromamba list", "pip list", "pip freeze", "pip3 list", "pip3 freeze", "uv pip ",
	"python -m pip ", "python3 -m pip ", "!pip ", "!conda ", "%pip ", "%conda ",
	"+ pip", "+ conda ", "+ python", "<details>", "</details>", "<summary>",
}

// IsChatter reports whether a line is one of those that surround a listing.
func IsChatter(line string) bool {
	return slices.ContainsFunc(chatter, func(start string) bool { return strings.HasPrefix(line, start) }) ||
		strings.Trim(line, "-─= ") == "" || IsColumnHeading(line, "Package") || IsColumnHeading(line, "Name")
}

// IsColumnHeading reports whether line is a table's heading, with Version as the second column.
func IsColumnHeading(line, first string) bool {
	rest, ok := strings.CutPrefix(line, first+" ")
	return ok && strings.HasPrefix(strings.TrimLeft(rest, " "), "Version")
}
