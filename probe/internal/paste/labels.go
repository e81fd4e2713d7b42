package paste

import (
	"cmp"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/names"
)

// maxWaiting is the most values that one print call or one run of labels is taken to have.
const maxWaiting = 8

// labelReader reads the labels of one line.
type labelReader struct {
	*scanner
	line
	head    int
	hearsay []bool
	// gpuFrom is where a label has announced a GPU, and gpuBasis is that label's.
	gpuFrom  int
	gpuBasis env.Basis
	// system is set once the line is known to be about the operating system.
	system bool
	// unanswered holds the labels of this line that have no value in it.
	unanswered []*label
	// named is the last package whose version this line has given.
	named string
	found bool
}

// readLabels reports whether the line holds a fact.
func readLabels(s *scanner, l line) bool {
	r := &labelReader{scanner: s, line: l, head: l.head(), gpuFrom: len(l.text)}
	i, carried := r.readAnswers()
	for i < len(l.lower) {
		end := wordEnd(l.lower, i)
		if isLetter(l.lower[i]) || l.lower[i] >= 0x80 {
			end = max(end, r.readAt(i, &carried))
		}
		i = end
	}
	for _, name := range findGPUs(l, r.gpuFrom) {
		c := claim{fact: factGPU, value: l.text[name.start:name.end], faint: !name.sure}
		if c.field = name.start >= r.gpuFrom; c.field {
			c.basis = r.gpuBasis
		} else if r.followsPast(name.start) {
			c.basis = env.Mentioned
		}
		r.record(c, name.start)
	}
	if len(r.unanswered) > 0 && !strings.Contains(l.lower, "print") || len(r.unanswered) == 0 && !r.found {
		s.waiting = nil
	}
	s.waiting = append(s.waiting, r.unanswered...)
	s.waiting = s.waiting[:min(len(s.waiting), maxWaiting)]
	return r.found
}

// readAnswers reads the values that earlier lines asked for. It returns where they end, and the labels left over.
func (r *labelReader) readAnswers() (int, []*label) {
	waiting := r.waiting
	if len(waiting) == 0 || r.text[0] == '#' {
		return 0, nil
	}
	switch waiting[0].Fact {
	case factGPU:
		r.gpuFrom, r.gpuBasis, r.waiting = 0, waiting[0].Basis, waiting[1:]
		return 0, nil
	case factSystem:
		r.system, r.waiting = true, waiting[1:]
		return 0, nil
	}
	end, answered := r.readValues(waiting, 0, 0, true)
	r.waiting = waiting[answered:]
	if answered == 0 {
		return 0, waiting
	}
	if len(r.waiting) > 0 && r.waiting[0].Basis != env.Observed {
		r.waiting = nil
	}
	return end, nil
}

// isInsideName is true of the python in opencv-python and the cuda in model.cuda.
func (r *labelReader) isInsideName(i int) bool {
	return strings.IndexByte("-_.", at(r.lower, i-1)) >= 0 && isLetter(at(r.lower, i-2))
}

// readAt reads a label at i and its value, and returns their end. carried holds labels that an earlier heading joined.
func (r *labelReader) readAt(i int, carried *[]*label) int {
	first, end := known().labels.longest(r.lower, i)
	if r.isInsideName(i) && (end == 0 || first.Fact != factArch && first.Fact != factWSL) { // a kernel's name has those
		return 0
	}
	if stop := r.readPackage(i, end); stop > 0 {
		return stop
	}
	if end == 0 {
		return 0
	}
	if first.Framework {
		r.framework = first.Package
	}
	if first.Is != "" || valueReaders[first.Fact] == nil {
		r.readWord(first, i, end)
		return end
	}
	chain, end := r.joined(first, end)
	if len(chain) == 1 && len(*carried) > 1 && (*carried)[0].Fact == first.Fact {
		chain = slices.Concat(chain, (*carried)[1:])
	}
	stop, answered := r.readValues(chain, i, end, i == r.head)
	if answered > 0 {
		*carried = nil
		return stop
	}
	if len(chain) > 1 {
		*carried = chain
	}
	r.await(chain, i, end)
	return end
}

// await notes labels whose values may follow on the next line: a heading, or what was asked of Python.
func (r *labelReader) await(chain []*label, start, end int) {
	asked := chain[0].Basis == env.Observed && strings.Contains(r.lower[start:end], ".")
	if strings.HasPrefix(r.lower[end:], ".__version__") {
		printed := *chain[0]
		printed.Basis, printed.GPUPackage = env.Observed, ""
		chain, asked = []*label{&printed}, true
	}
	isHeading := start == r.head || strings.HasPrefix(r.lower, "$ ") && start == len("$ ") || r.text[0] == '#' && len(r.unanswered) == 0
	if asked || isHeading && valueStart(r.lower, end) == len(r.lower) {
		r.unanswered = append(r.unanswered, chain...)
	}
}

// joined reads on through "CUDA/cuDNN" and "CUDA and cuDNN", whose values come in the same order.
func (r *labelReader) joined(first *label, end int) ([]*label, int) {
	chain := []*label{first}
	for len(chain) < maxWaiting {
		gap := runEnd(r.lower, end, isOneOf(" /&"))
		if strings.HasPrefix(r.lower[end:], " and ") {
			gap = end + len(" and ")
		}
		next, stop := known().labels.longest(r.lower, gap)
		if stop == 0 || strings.TrimSpace(r.lower[end:gap]) == "" || valueReaders[next.Fact] == nil || isDigit(at(r.lower, stop)) {
			break
		}
		chain, end = append(chain, next), stop
	}
	// In "torch and CUDA 11.0" the value is the last label's alone.
	if value := valueStart(r.lower, end); len(chain) > 1 && value == end+1 && value < len(r.lower) {
		return chain[len(chain)-1:], end
	}
	return chain, end
}

// readValues reads a value for each label in turn, and returns their end and their number.
func (r *labelReader) readValues(chain []*label, start, end int, field bool) (stop, answered int) {
	for _, l := range chain {
		c := r.claimOf(l)
		read := valueReaders[c.fact]
		from := end
		if answered > 0 {
			from = runEnd(r.lower, end, isOneOf(" /,;&+'\")"))
			if strings.HasPrefix(r.lower[from:], "and ") {
				from += len("and ")
			}
		}
		from = valueStart(r.lower, from)
		if read == nil {
			break
		}
		rest := r.lower[from:min(len(r.lower), from+maxValue)]
		value, size := read(rest)
		gap := r.text[end:from]
		isWhole := !strings.Contains(rest[:size], ".")
		if size == 0 || c.fact == factCUDA && isWhole && r.text[start] == 'c' && (gap == ":" || gap == "(") { // a device
			break
		}
		if c.fact == factCuDNN && isWhole && size >= len("8000") && r.framework != "" {
			c.fact, c.basis = factLoadedCuDNN, env.Observed // only a program writes it as one number
		}
		c.value, c.field = value, field && (start == end || strings.ContainsAny(gap, ":=|>") || from+size == len(r.lower) || strings.Contains(gap, "  "))
		c.faint = isWhole && c.fact == factCUDA && !c.field
		if strings.Contains(gap, "==") {
			c.label = nil // a pin names the very package
		}
		if at(rest, size) == '+' && !isAlnum(at(rest, size+1)) {
			c.basis = env.Mentioned
		}
		r.record(c, start)
		end, answered = from+size, answered+1
		r.readBracketedInstaller(c, end)
	}
	return end, answered
}

func (r *labelReader) claimOf(l *label) claim {
	c := claim{fact: l.Fact, pkg: l.Package, basis: l.Basis, label: l}
	if r.banner != nil {
		if other, ok := r.banner.Relabel[l.Fact]; ok {
			c.fact, c.pkg = other, r.banner.Package
		}
	}
	// "Built with CUDA" is about the package before it in the line, or else about the toolkit.
	if c.fact == factBuildCUDA && c.pkg == "" {
		if c.pkg = r.named; c.pkg == "" {
			c.fact = factCUDA
		}
	}
	if l.GPUPackage == "" {
		c.label = nil
	}
	return c
}

// readWord reads a label that needs no version after it.
func (r *labelReader) readWord(l *label, start, end int) {
	isField := start == r.head || strings.IndexByte(":=", at(r.lower, runEnd(r.lower, end, isOneOf("* 0123456789")))) >= 0
	switch l.Fact {
	case factGPU:
		if isField && end < r.gpuFrom && at(r.lower, end) != '_' {
			r.gpuFrom, r.gpuBasis = end, l.Basis
		}
		r.await([]*label{l}, start, end)
	case factSystem:
		r.system = r.system || isField
		r.await([]*label{l}, start, end)
	case factOS, factWSL:
		if !l.Ambiguous || r.system || r.text[start] < 'a' && (start > r.head || end == len(r.text)) {
			r.record(claim{fact: l.Fact, value: l.Is, field: r.system}, start)
			r.system = true
		}
	case factArch:
		if r.system {
			r.record(claim{fact: factArch, value: l.Is}, start)
		}
	case factInstaller:
		r.record(claim{fact: l.Fact, value: l.Is}, start)
	}
}

// readPackage reads a package's name that is longer than any label at i, and its version. It returns their end, or 0.
func (r *labelReader) readPackage(i, labelEnd int) int {
	end := runEnd(r.lower[:min(len(r.lower), i+maxValue)], i, func(c byte) bool { return isAlnum(c) || c == '-' || c == '_' })
	name := r.lower[i:end]
	if at(r.lower, end) == '.' && isDigit(at(r.lower, end+1)) { // the version's first number is not the name's
		name = strings.TrimSuffix(strings.TrimRight(name, "0123456789"), "-v")
	}
	name = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(name, "-_"), "version"), "-_")
	if end = i + len(name); end <= labelEnd || name == "" {
		return 0
	}
	if at(r.lower, end) == '[' { // extras
		end = runEnd(r.lower, end+1, func(c byte) bool { return isAlnum(c) || c == '_' || c == '-' })
	}
	from := valueStart(r.lower, end)
	asked := strings.HasPrefix(r.lower[end:], ".__version__")
	if !isDigit(at(r.lower, from)) && !asked && (i != r.head || from < len(r.lower) || from == end) {
		return 0
	}
	pkg := names.Package(name)
	if !known().listsPackage(pkg) && (strings.Count(dotted(r.lower[from:]), ".") < 2 || !names.Watched(pkg) || labelEnd > 0 && isDigit(at(r.lower, labelEnd))) {
		return 0
	}
	chain := []*label{{Fact: factPackage, Package: pkg}}
	if stop, answered := r.readValues(chain, i, end, i == r.head); answered > 0 {
		return stop
	}
	r.await(chain, i, end)
	return 0
}

// record settles the basis of a claim made at an offset.
func (r *labelReader) record(c claim, offset int) {
	if r.hearsay == nil {
		r.hearsay = hearsay(r.lower)
	}
	switch isLead := c.field && (offset <= r.head || c.fact == factGPU && offset <= valueStart(r.lower, r.gpuFrom)); {
	case r.hearsay[offset] && !isLead && (c.basis != env.Observed || c.fact == factGPU):
		c.basis = env.Mentioned
	case r.banner != nil && c.basis != env.Mentioned && c.fact != factCUDA:
		c.basis = env.Observed
	}
	c.basis = cmp.Or(c.basis, env.Typed)
	r.found = true
	if c.fact == factPackage {
		r.named = c.pkg
	}
	r.add(c)
}
