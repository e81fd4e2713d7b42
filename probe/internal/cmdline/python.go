// Package cmdline knows how programs read their words. It needs no machine.
package cmdline

import "strings"

// Python is what an interpreter's arguments say. At most one of Script, Module, Code and Stdin is set.
type Python struct {
	// Switches holds the letters of the options that take no value.
	Switches             string
	Script, Module, Code string
	Stdin                bool
	// Args is what the program gets.
	Args []string
}

// Has reports whether any of the letters is among the switches.
func (p Python) Has(letters string) bool { return strings.ContainsAny(p.Switches, letters) }

// IsPython tells python3.12 and python3.13t from python3-config.
func IsPython(name string) bool {
	name = strings.TrimPrefix(strings.ToLower(name), "platform-")
	for _, stem := range []string{"python", "pypy"} {
		if rest, ok := strings.CutPrefix(name, stem); ok {
			return strings.Trim(strings.TrimLeft(rest, "0123456789."), "dmtw") == ""
		}
	}
	return false
}

// ReadPython reads an interpreter's arguments. With --version, --help or a word that Python refuses, nothing is run.
func ReadPython(args []string) (p Python) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		letters, value := args[0][1:], ""
		if args = args[1:]; letters == "-" {
			break
		}
		if letters == "-check-hash-based-pycs" && len(args) > 0 {
			args = args[1:]
			continue
		}
		option := byte(0)
		if at := strings.IndexAny(letters, "cmWX"); at >= 0 {
			letters, option, value = letters[:at], letters[at], letters[at+1:]
		}
		if strings.Trim(letters, "bBdEiIOPqRsStuvx") != "" || option != 0 && value == "" && len(args) == 0 {
			return p
		}
		if p.Switches += letters; option != 0 && value == "" {
			value, args = args[0], args[1:]
		}
		switch option {
		case 'c':
			p.Code, p.Args = value, args
			return p
		case 'm':
			p.Module, p.Args = value, args
			return p
		}
	}
	if p.Stdin = len(args) == 0 || args[0] == "-"; !p.Stdin {
		p.Script = args[0]
	}
	p.Args = args[min(1, len(args)):]
	return p
}
