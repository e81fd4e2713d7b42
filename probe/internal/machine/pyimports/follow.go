package pyimports

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/machine/python"
	"envcheck/probe/internal/pysyntax"
)

// Past these limits a program is not followed, and the Result says so.
const (
	maxSourceMiB = 16
	maxModules   = 50_000
	maxSteps     = 100_000_000
)

// Past these, a value or a call is taken for one that is not known.
const (
	maxModuleSteps    = 2_000_000
	maxCallSteps      = 100_000
	maxFrames         = 400
	maxDoubtfulCalls  = 2
	maxDoubtfulRounds = 4
	maxIdleCalls      = 4
	maxIdleSteps      = 3_000
	maxDecoratorSteps = 400
	maxRounds         = 64
	maxItems          = 20_000
	maxSet            = 2_000
	maxText           = 8 << 10
	maxMatched        = 256
	maxAncestors      = 64
	maxHooks          = 256
	maxSearchPath     = 1024
	maxTwinDepth      = 4
	maxProbedStars    = 16
	maxLibraries      = 32
)

// These keep a report short.
const maxFaults, maxChain, maxConsulted, maxGaps = 32, 8, 4, 8

// startupName is the module in which the lines of .pth files are read.
const startupName = "site"

// reader is the state of one Python process.
type reader struct {
	ctx   context.Context
	py    Interpreter
	files *files
	// folder is the first on the search path, and libraries are those that hold installed packages.
	folder                  string
	libraries, startingPath []string
	defersAll, optimized    bool

	frame *frame
	// outside is the module of the first frame, which stands for Python itself.
	outside *module
	// clock ticks as frames and doubts begin. since is when the present doubt began, or 0. What was born earlier may
	// outlive the doubt, so a change to it may or may not be made.
	clock, since int
	// changes counts the changes made in doubt, interest what has a bearing on imports, and refusals the
	// AttributeErrors raised in doubt.
	changes, interest, refusals int
	// computedImports counts the calls of import_module and __import__.
	computedImports            int
	steps, fuel, doubtfulCalls int
	worth                      map[usage]*worth

	guard    *guard
	catchers []catcher
	// outerCatchers counts those that are outside the module that is being read.
	outerCatchers int
	handling      *exception
	found         []*fault
	consulted     []string
	// probing is set while the code looks for what it can do without.
	probing                 bool
	askingHooks, decorating bool
	// exited is set once the job may have ended, and moved once it has left its folder.
	exited, moved bool

	modules       map[string]*module
	builtins      *module
	exceptions    map[string]*class
	harmless      map[string][]string
	variables     scope
	path, finders *sequence
	hooks         []hook
	// hiddenPath holds the packages that added to sys.path what is not known, and "" if it may serve anyone.
	// aliasing holds those that added to sys.modules under names that are not known.
	hiddenPath, aliasing map[string]bool
	unloadable           map[string]env.ImportFault

	count      int
	ownModules []*module
	// passed holds the top-level modules of imports in doubt, as true for those of packages.
	passed     map[string]bool
	passedOwn  bool
	statements []string
	gaps       []string

	patterns      map[string]*regexp.Regexp
	absences      map[[2]string]bool
	kept          map[string][]byte
	addedCatalogs map[string]*python.Catalog
}

// stop ends the reading, for a reason.
type stop string

func (r *reader) spend(steps int) {
	const between = 1 << 16
	r.fuel -= steps
	if r.steps += steps; r.steps%between < steps {
		if r.steps > maxSteps {
			panic(stop("following it takes more steps than the limit"))
		}
		if r.ctx.Err() != nil {
			panic(stop("it was not followed to its end: " + context.Cause(r.ctx).Error()))
		}
	}
}

// exit notes that the job may end here, well or for reasons of its own.
func (r *reader) exit() {
	if r.frame.module.own || !r.inDoubt() {
		r.exited = true
		r.leak(returned)
		r.settle(r.since)
	}
}

func follow(ctx context.Context, py Interpreter, program Program) Result {
	if py.Python == nil || py.Standard == "" || py.Markers["os_name"] != "posix" || version.Major(py.Python.Version) != "3" ||
		!strings.HasPrefix(path.Base(py.Standard), "python") {
		return Result{Job: env.Job{Gaps: []string{"imports are followed only in CPython 3 on Linux and macOS, with its standard library at hand"}}}
	}
	files := newFiles(py.Host, "")
	files.tag = compiledSuffix(files, py)
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, 4) {
		workers.Go(files.work)
	}
	defer workers.Wait()
	defer files.close()

	// Compiled modules are taken to load. Where one will not, the program may take another path, and is read again.
	unloadable := map[string]env.ImportFault{}
	for round := 0; ; round++ {
		r := newReader(ctx, py, program, files)
		r.unloadable = unloadable
		result := r.read(program)
		if py.Extensions == nil || round == maxDoubtfulRounds {
			return result
		}
		before := len(unloadable)
		if maps.Copy(unloadable, py.Extensions.Faults()); len(unloadable) == before {
			return result
		}
	}
}

// compiledSuffix returns how the names of this Python's compiled modules end, as its own show.
func compiledSuffix(files *files, py Interpreter) string {
	start := ".cpython-" + strings.ReplaceAll(strings.TrimPrefix(path.Base(py.Standard), "python"), ".", "")
	for _, name := range files.withSuffix(py.Standard+"/lib-dynload", ".so") {
		if at := strings.Index(name, start); at >= 0 {
			return name[at:]
		}
	}
	if py.Markers["sys_platform"] == "darwin" {
		return start + "-darwin.so"
	}
	return start + "-" + py.Markers["platform_machine"] + "-linux-gnu.so"
}

func newReader(ctx context.Context, py Interpreter, program Program, files *files) *reader {
	r := &reader{
		ctx: ctx, py: py, files: files, fuel: maxModuleSteps, worth: map[usage]*worth{}, modules: map[string]*module{},
		harmless: map[string][]string{}, hiddenPath: map[string]bool{}, aliasing: map[string]bool{}, passed: map[string]bool{},
		patterns: map[string]*regexp.Regexp{}, absences: map[[2]string]bool{}, kept: map[string][]byte{},
		addedCatalogs: map[string]*python.Catalog{},
		defersAll:     !version.Below(py.Python.Version, known().Deferring), optimized: py.Host.Vars["PYTHONOPTIMIZE"] != "",
	}
	r.outside = &module{files: files}
	r.frame = &frame{module: r.outside, scope: &r.outside.scope}
	for _, dotted := range known().Harmless.List() {
		name, leaf := cutLeaf(dotted)
		r.harmless[name] = append(r.harmless[name], leaf)
	}
	for name, text := range py.Host.Vars {
		r.bind(&r.variables, name, text)
	}
	for _, name := range program.Unsettled {
		r.bind(&r.variables, name, nil)
		r.variables.vars[name] = binding{maybe: true}
	}
	r.libraries = slices.Clone(py.Sites)
	for _, d := range py.Catalog.All {
		if strings.HasSuffix(d.Path, ".dist-info") && !slices.Contains(r.libraries, d.Folder) {
			r.libraries = append(r.libraries, d.Folder)
		}
	}
	r.startingPath = slices.Concat(py.SearchPath[:py.Early], []string{py.Standard, py.Standard + "/lib-dynload"}, py.SearchPath[py.Early:])
	r.path, r.finders = r.texts(r.startingPath), r.sequence(pysyntax.List)
	r.finders.open = true
	r.defineBuiltins()
	return r
}

func (r *reader) read(program Program) (result Result) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case stop:
			r.frame, r.gaps = &frame{module: r.outside}, append(r.gaps, string(reason))
			result = Result{Job: env.Job{Gaps: r.gaps}, Faults: r.faults()}
		default:
			panic(reason)
		}
	}()
	r.startUp()
	r.attempt(func() { r.runMain(program) })
	r.since, r.exited, r.frame.leaks = 0, false, onward
	r.ownPathEnds(func() {
		for _, name := range program.Imports {
			r.attempt(func() { r.load(name) })
		}
	})
	result.Faults, result.Statements = r.faults(), r.statements
	result.Job = r.reach()
	return result
}

// ownPathEnds runs code without the script's folder on the search path, as a launcher is.
func (r *reader) ownPathEnds(run func()) {
	whole := r.path.items
	r.path.items = slices.DeleteFunc(slices.Clone(whole), func(v value) bool { return v == r.folder && !slices.Contains(r.startingPath, r.folder) })
	run()
	r.path.items = whole
}

// startUp reads the lines of code in .pth files, and sitecustomize. Python goes on after one that fails.
func (r *reader) startUp() {
	for _, site := range r.py.Sites {
		for _, name := range r.files.withSuffix(site, ".pth") {
			if strings.HasSuffix(name, "-nspkg.pth") || name[0] == '.' {
				continue
			}
			for line := range strings.Lines(string(r.wholeText(site + "/" + name))) {
				if strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "import\t") {
					m := r.moduleOfCode(startupName, site+"/"+name, line)
					r.trap("BaseException", func() { r.run(m) })
				}
			}
		}
	}
	for _, name := range []string{"sitecustomize", "usercustomize"} {
		r.trap("BaseException", func() { r.load(name) })
	}
	r.count, r.found, r.ownModules, r.gaps = 0, nil, nil, nil
}

func (r *reader) moduleOfCode(name, file, code string) *module {
	m := r.newModule(name, place{path: file})
	m.opaque = false
	m.file = &source{path: file, text: []byte(code)}
	m.file.tree, m.file.err = pysyntax.Parse(m.file.text)
	return m
}

func (r *reader) runMain(program Program) {
	script := r.absolute(program.Script)
	info, err := r.py.Host.FS.Stat(script)
	if r.folder = r.py.Host.Dir; program.Script != "" && err == nil {
		if r.folder = path.Dir(r.real(script)); info.IsDir() {
			r.folder, program.Module, program.SafePath = script, "__main__", false
		}
	}
	if !program.SafePath && program.Script+program.Module+program.Code != "" {
		r.path.items = slices.Insert(r.path.items, 0, value(r.folder))
	}
	var m *module
	switch {
	case program.Module != "":
		m = r.mainModule(program.Module)
	case program.Code != "":
		m = r.moduleOfCode("__main__", program.CodeName, program.Code)
		m.own, m.open = true, true // a notebook has more names
		delete(m.vars, "__file__")
	case program.Script == "":
	case err != nil:
		r.missingMain(program.Script, fmt.Sprintf("can't open file '%s': %v", program.Script, unwrapped(err)))
	default:
		m = r.newModule("__main__", place{kind: sourceModule, path: script})
		m.own = true
	}
	if m != nil {
		if r.modules["__main__"] = m; m.own {
			r.ownModules = append(r.ownModules, m)
		}
		r.run(m)
	}
}

func unwrapped(err error) error {
	if withPath, ok := err.(*fs.PathError); ok { //nolint:errorlint // only the outermost names the path
		return withPath.Err
	}
	return err
}

func (r *reader) missingMain(name, message string) {
	r.found = append(r.found, &fault{ImportFault: env.ImportFault{Kind: env.MissingScript, Module: name, Error: message}, importer: r.outside})
}

// mainModule finds what python -m runs.
func (r *reader) mainModule(name string) *module {
	if !isDotted(name) {
		r.missingMain(name, "No module named "+name)
		return nil
	}
	var parent *module
	parentName, _ := cutLeaf(name)
	if top := topOf(name); r.locate(top, nil).kind == nowhere {
		r.missingMain(name, "No module named "+top)
		return nil
	}
	if parentName != "" {
		if parent = r.load(parentName); parent == nil {
			return nil
		}
	}
	switch at := r.locate(name, parent); {
	case at.kind == nowhere:
		r.missingMain(name, "No module named "+name)
	case at.folders != nil && !strings.HasSuffix(name, "__main__"):
		return r.mainModule(name + ".__main__")
	case at.kind == sourceModule:
		m := r.newModule(name, at)
		m.own = parent != nil && parent.own || parent == nil && r.isOwn(at)
		m.standard = parent != nil && parent.standard || r.isStandard(name, at)
		m.vars["__name__"] = binding{value: "__main__"}
		if !m.own {
			r.gaps = append(r.gaps, name+" may import more as it runs")
		}
		return m
	default:
		r.gaps = append(r.gaps, name+" has no source to read")
	}
	return nil
}
