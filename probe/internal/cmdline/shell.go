package cmdline

import (
	"errors"
	"fmt"
	"strings"
)

// IsShell reports whether a program reads the language that ReadScript does.
func IsShell(name string) bool { return known().Shells.Has(name) }

// Shell is what a shell's arguments say.
type Shell struct {
	// Code is the argument of -c. Without it, the script is Args[0], or standard input if Args is empty.
	Code string
	// Args is $0 and on.
	Args []string
}

// ReadShell reads a shell's arguments. It fails where the shell would run more than they name, or less.
func ReadShell(args []string) (Shell, error) {
	hasCode := false
	for len(args) > 0 && isOption(args[0]) {
		option := args[0]
		if args = args[1:]; option == "-" || option == "--" {
			break
		}
		switch {
		case option == "--noprofile" || option == "--norc":
		case strings.Trim(option[1:], "ceuxvo") != "":
			return Shell{}, fmt.Errorf("a shell with the option %s is not followed", Show(option))
		case strings.Contains(option, "o") && len(args) > 0:
			args = args[1:]
			fallthrough
		default:
			hasCode = hasCode || strings.Contains(option, "c")
		}
	}
	switch {
	case len(args) > 0 && !Known(args[0]):
		return Shell{}, errors.New("what the shell runs depends on a value that is not known")
	case !hasCode:
		return Shell{Args: args}, nil
	case len(args) == 0 || args[0] == "":
		return Shell{}, errors.New("the shell is given nothing to run")
	}
	return Shell{Code: args[0], Args: args[1:]}, nil
}

// ReadScriptFile is ReadScript for the file at path, which from.Args[0] names.
func ReadScriptFile(path string, from Command, files Files) (Command, error) {
	text, err := files.Text(path, maxScript)
	if err != nil {
		return Command{}, fmt.Errorf("%s: %w", from.Args[0], err)
	}
	return ReadScript(from.Args[0], text, from, files)
}
