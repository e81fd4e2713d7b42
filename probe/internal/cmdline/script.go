package cmdline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// docs/limits.md states these.
const (
	maxScript = 1 << 20
	maxSteps  = 200_000
	maxDepth  = 32
)

// bytesPerStep is how much text costs as much as a command.
const bytesPerStep = 16

// ErrSyntax is matched by the error for a text that no shell would take.
var ErrSyntax = errors.New("not valid shell")

// Files is what a script may ask of the machine. Paths are absolute.
type Files interface {
	IsDir(path string) bool
	IsFile(path string) bool
	// Text returns a whole file, and fails for one of more than limit bytes.
	Text(path string, limit int64) (string, error)
	Resolve(path string) (string, error)
}

// Command is a program with all that it starts with. Its words may hold Unknown.
type Command struct {
	Args []string
	Dir  string
	// Vars holds the variables whose values are known, and Unsettled names the others.
	Vars      map[string]string
	Unsettled []string
	// Stdin is empty unless it is known.
	Stdin  string
	Limits Limits
}

// AllVars returns Vars, with Unknown for those that are Unsettled.
func (c Command) AllVars() map[string]string {
	all := map[string]string{}
	maps.Copy(all, c.Vars)
	for _, name := range c.Unsettled {
		all[name] = Unknown
	}
	return all
}

// shell reads a script as bash would run it, as far as that can be told.
type shell struct {
	*reading
	vars      map[string]expand.Variable
	dir, name string
	args      []string
	limits    Limits
	// doubt is set where the code may or may not run.
	doubt, exportsAll, ended bool
	// output is set inside a command substitution.
	output *strings.Builder
}

// reading is what a shell shares with its subshells.
type reading struct {
	files        Files
	functions    map[string]bool
	steps, depth int
	// file and line are where the reading is. job is the one command that does more than set things up.
	file  string
	line  uint
	job   *Command
	jobAt string
	gap   error
	// visit, if set, is given every command in place of job, and only a limit ends the reading.
	visit func(c Command, line uint)
}

// ReadScript returns the command that a shell script comes to, or says why that cannot be told. The script starts as
// from does, whose Args are $0 and on. file is its name in an error, and may be empty.
func ReadScript(file, text string, from Command, files Files) (Command, error) {
	s := newShell(from, files)
	if err := s.read(file, text); err != nil {
		return Command{}, err
	}
	if s.gap != nil {
		return Command{}, s.gap
	}
	if s.job == nil {
		return Command{}, fmt.Errorf("%s starts no program to follow", cmp.Or(file, "the command"))
	}
	return *s.job, nil
}

func newShell(from Command, files Files) *shell {
	s := &shell{
		reading: &reading{files: files, functions: map[string]bool{}},
		vars:    map[string]expand.Variable{}, dir: from.Dir, name: from.Args[0], args: from.Args[1:],
	}
	for name, value := range from.Vars {
		s.vars[name] = variable(value, true)
		if function, ok := strings.CutPrefix(name, "BASH_FUNC_"); ok {
			s.functions[strings.TrimRight(function, "%()")] = true
		}
	}
	for _, name := range from.Unsettled {
		s.vars[name] = variable(Unknown, true)
	}
	delete(s.vars, "IFS") // no shell inherits it
	return s
}

func (s *shell) read(file, text string) error {
	if !s.spend(len(text) / bytesPerStep) {
		return nil
	}
	parsed, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return fmt.Errorf("%s is %w: %.200s", cmp.Or(file, "the command"), ErrSyntax, err.Error())
	}
	defer func(outer string) { s.file = outer }(s.file)
	s.file = file
	s.list(parsed.Stmts)
	return nil
}

func (r *reading) where() string {
	if r.file == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d: ", r.file, r.line)
}

// stop ends the reading with a gap. In a substitution, it only makes the output unknown.
func (s *shell) stop(format string, args ...any) {
	if s.output != nil {
		s.output.WriteString(Unknown)
		s.ended = true
	} else if s.gap == nil && s.visit == nil {
		s.gap = errors.New(s.where() + fmt.Sprintf(format, args...))
	}
}

func (r *reading) spend(steps int) bool {
	if r.steps += steps; r.gap == nil && (r.steps > maxSteps || r.depth > maxDepth) {
		r.gap = fmt.Errorf("%smore than %d steps or %d levels of nesting, which is the limit", r.where(), maxSteps, maxDepth)
	}
	return r.gap == nil
}

func (s *shell) subshell() *shell {
	s.spend(len(s.vars) / bytesPerStep)
	sub := *s
	sub.vars = maps.Clone(s.vars)
	return &sub
}

// list and the methods below it report whether the code is sure to succeed.
func (s *shell) list(statements []*syntax.Stmt) bool {
	sure := true
	for _, statement := range statements {
		sure = s.statement(statement)
	}
	return sure
}

func (s *shell) perhaps(statements ...*syntax.Stmt) {
	defer func(doubt bool) { s.doubt = doubt }(s.doubt)
	s.doubt = true
	s.list(statements)
}

func (s *shell) statement(statement *syntax.Stmt) bool {
	s.depth++
	defer func() { s.depth-- }()
	if statement == nil || s.ended || !s.spend(1) {
		return false
	}
	s.line = statement.Pos().Line()
	stdin, written := s.redirect(statement.Redirs)
	_, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall {
		s.write(written)
	}
	sure := s.command(statement.Cmd, stdin)
	if isCall {
		s.write(written) // after the call, since the job's own output may go anywhere
	}
	return sure && !statement.Negated
}

func (s *shell) command(command syntax.Command, stdin string) bool {
	switch c := command.(type) {
	case nil, *syntax.TestClause:
	case *syntax.CallExpr:
		return s.call(c, stdin)
	case *syntax.DeclClause:
		s.declare(c)
		return true
	case *syntax.BinaryCmd:
		return s.binary(c)
	case *syntax.Block:
		return s.list(c.Stmts)
	case *syntax.Subshell:
		return s.subshell().list(c.Stmts)
	case *syntax.TimeClause:
		return s.statement(c.Stmt)
	case *syntax.FuncDecl:
		if c.Name != nil {
			s.functions[c.Name.Value] = true
		}
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			s.perhaps(slices.Concat(c.Cond, c.Then)...)
		}
	case *syntax.CaseClause:
		for _, item := range c.Items {
			s.perhaps(item.Stmts...)
		}
	case *syntax.WhileClause:
		s.perhaps(slices.Concat(c.Cond, c.Do)...)
	case *syntax.ForClause:
		if loop, ok := c.Loop.(*syntax.WordIter); ok {
			s.set(loop.Name.Value, variable(Unknown, false))
		}
		s.perhaps(c.Do...)
	default:
		s.stop("this kind of shell command is not followed")
	}
	return false
}

func (s *shell) binary(c *syntax.BinaryCmd) bool {
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		if s.output != nil {
			s.stop("a pipe")
		}
		s.subshell().statement(c.X)
		return s.subshell().statement(c.Y)
	}
	switch sure := s.statement(c.X); {
	case !sure:
		s.perhaps(c.Y)
		return false
	case c.Op == syntax.AndStmt:
		return s.statement(c.Y)
	}
	return true
}
