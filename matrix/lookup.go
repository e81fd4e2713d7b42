package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

const torch = "torch"

// lookup is an answer in the making, for the GPUs, driver and platform of its stack.
type lookup struct {
	finding.Lookup
	stack *resolve.Stack
	spec  *tables.Package
}

func (m *Matrix) newLookup(target env.Environment) *lookup {
	stack := resolve.New(m.tables, &env.Environment{GPUs: target.GPUs, Driver: target.Driver, Platform: target.Platform})
	grid := finding.Grid{
		Platform: stack.Target.OS + "/" + stack.Target.Arch, Driver: stack.Driver.Version,
		Columns: []finding.GridColumn{}, Rows: []finding.GridRow{},
	}
	return &lookup{finding.Lookup{Schema: finding.Schema, Matrix: m.Date(), Grid: grid, Sources: []string{}}, stack, m.tables.Package(torch)}
}

// LookUpGPU describes the GPUs that a name stands for, and the torch wheels that run on them on a platform, which may be nil.
func (m *Matrix) LookUpGPU(name string, platform *env.Platform) (finding.Lookup, error) {
	gpus, err := m.GPUs(name)
	if err != nil {
		return finding.Lookup{}, err
	}
	l := m.newLookup(env.Environment{GPUs: gpus, Platform: platform})
	columns, err := l.generations()
	if err != nil {
		return finding.Lookup{}, err
	}
	for _, gpu := range l.stack.AllGPUs {
		for _, capability := range gpu.Candidates {
			l.describe(gpu.Name, m.tables.Architecture(capability))
		}
	}
	l.fillGrid(columns, l.spec.Releases.List(), isWheel)
	l.dropRowsThatNeverRun()
	return l.result(), nil
}

// LookUpCUDA describes a CUDA release, its GPUs, and the torch builds for it on a platform, which may be nil.
func (m *Matrix) LookUpCUDA(typed string, platform *env.Platform) (finding.Lookup, error) {
	number := strings.TrimLeft(strings.ToLower(strings.TrimSpace(typed)), "cudav- ")
	if len(number) >= 3 && !strings.Contains(number, ".") { // a wheel's tag
		number = number[:len(number)-1] + "." + number[len(number)-1:]
	}
	release := m.tables.CUDA(number)
	if release == nil || !version.IsNumber(number) {
		var known []string
		for _, row := range m.tables.CUDAs() {
			known = append(known, row.Version)
		}
		return finding.Lookup{}, m.unknownRelease("CUDA", typed, number, known)
	}
	l := m.newLookup(env.Environment{Platform: platform})
	l.CUDA = &finding.CUDARelease{
		Version: release.Version, MinDriver: release.MinDriver, MinWindowsDriver: release.MinWindowsDriver, PTX: release.PTX,
		PTXDriver: l.stack.DriverForPTX(release.PTX), MaxGCC: release.MaxGCC, Unverified: release.Unverified.List(),
	}
	l.cite(release.Row)
	columns := slices.DeleteFunc(allGenerations(l.stack), func(a *tables.Architecture) bool {
		return resolve.CUDATooOld(release.Version, a) || resolve.CUDADropped(release.Version, a)
	})
	for _, architecture := range columns {
		l.describe(architecture.Family+" "+architecture.Capability, architecture)
	}
	l.fillGrid(columns, l.spec.Releases.List(), func(a tables.Artifact) bool { return a.CUDA == release.Version })
	return l.result(), nil
}

// LookUpTorch sets torch's wheels against GPU generations. With a version or a series, it describes those releases and
// all their builds. The GPUs, the driver and the platform of target narrow it.
func (m *Matrix) LookUpTorch(typed string, target env.Environment) (finding.Lookup, error) {
	l := m.newLookup(target)
	columns, err := l.generations()
	if err != nil {
		return finding.Lookup{}, err
	}
	releases := l.spec.Releases.List()
	if typed == "" {
		l.fillGrid(columns, releases, isWheel)
		if len(target.GPUs) > 0 || target.Driver != nil {
			l.dropRowsThatNeverRun()
		}
		l.dropOldColumns()
		return l.result(), nil
	}
	number, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(typed), "v"), "+")
	named := slices.DeleteFunc(slices.Clone(releases), func(release string) bool { return !strings.HasPrefix(release+".", number+".") })
	if len(named) == 0 {
		return finding.Lookup{}, m.unknownRelease(torch, typed, number, releases)
	}
	for _, release := range named {
		l.describeRelease(release)
	}
	l.listBugs(named)
	l.fillGrid(columns, named, func(tables.Artifact) bool { return true })
	l.dropOldColumns()
	return l.result(), nil
}

// unknownRelease names the releases on either side of one that is not listed.
func (m *Matrix) unknownRelease(what, typed, number string, known []string) error {
	at := len(known)
	if numeric := version.Numeric(number); numeric != "" {
		at, _ = slices.BinarySearchFunc(known, numeric, version.Compare)
	}
	start := max(0, min(at-1, len(known)-2))
	return fmt.Errorf("the matrix of %s has no %s %.40q; the nearest are %s", m.Date(), what, typed, strings.Join(known[start:start+2], " and "))
}

func (l *lookup) describe(name string, a *tables.Architecture) {
	l.GPUs = append(l.GPUs, finding.Generation{
		Name: name, Capability: a.Capability, Family: a.Family, MinCUDA: a.MinCUDA, FirstNVCC: cmp.Or(a.FirstNVCC, a.MinCUDA),
		LastCUDA: a.LastCUDA, FirstDriver: a.FirstDriver, LastDriver: a.LastDriver, Unverified: a.Unverified.List(),
	})
	l.cite(a.Row)
	for _, row := range l.stack.Tables.GPUs() {
		if slices.Contains(row.Names, name) {
			l.cite(row.Row)
			break
		}
	}
}

func (l *lookup) describeRelease(release string) {
	described := finding.TorchRelease{Version: release, Companions: map[string][]string{}, Builds: []finding.Build{}}
	if need, wanted := l.spec.NeedOn(resolve.Python, release, tables.Wheel, l.stack.Target); need != nil {
		described.Python = wanted
		l.cite(need.Row)
	}
	for _, name := range l.stack.Tables.PackageNames() {
		companion := l.stack.Tables.Package(name)
		if companion.Host != torch || companion.Role != tables.Companion {
			continue
		}
		for _, own := range companion.Releases.List() {
			if need, wanted := companion.NeedOn(torch, own, tables.Wheel, l.stack.Target); need != nil && version.Matches(release, wanted) {
				described.Companions[name] = append(described.Companions[name], own)
				l.cite(need.Row)
			}
		}
	}
	for _, a := range l.stack.Artifacts(l.spec, release) {
		build := finding.Build{Channel: a.Channel, CUDA: a.CUDA, PyPI: a.PyPI, Unverified: slices.Compact(slices.Sorted(slices.Values(a.Unverified.List())))}
		if a.CUDA != env.CPU {
			build.CuDNN = a.CuDNN
			build.MinDriver, _ = l.stack.MinDriver(a.CUDA)
		}
		described.Builds = append(described.Builds, build)
		l.cite(a.Row)
	}
	l.Releases = append(l.Releases, described)
}

// listBugs adds the bugs that some build of the releases may meet on this platform.
func (l *lookup) listBugs(releases []string) {
	for _, bug := range l.stack.Tables.Bugs(torch) {
		affected := slices.DeleteFunc(slices.Clone(releases), func(release string) bool {
			return !slices.ContainsFunc(l.stack.Artifacts(l.spec, release), func(a tables.Artifact) bool { return bug.IsInBuild(a, a.CuDNN, l.stack.Target) })
		})
		onGPU := len(l.stack.AllGPUs) == 0 || slices.ContainsFunc(l.stack.AllGPUs, func(g resolve.GPU) bool { return bug.IsOn(g.Capability) })
		if len(affected) > 0 && onGPU {
			l.Bugs = append(l.Bugs, finding.Bug{
				ID: bug.ID, Severity: finding.Severity(bug.Severity), Versions: affected,
				Summary: bug.Summary, Trigger: bug.Trigger, Workaround: bug.Workaround, Source: bug.Source,
			})
		}
	}
}

func (l *lookup) cite(row tables.Row) {
	if row.Source != "" && !slices.Contains(l.Sources, row.Source) {
		l.Sources = append(l.Sources, row.Source)
	}
}

// result puts the grid's rows in order: wheels first, then by CUDA.
func (l *lookup) result() finding.Lookup {
	channel := func(row finding.GridRow) string { return strings.TrimPrefix(row.Channel, tables.Wheel) }
	slices.SortStableFunc(l.Grid.Rows, func(a, b finding.GridRow) int {
		return cmp.Or(cmp.Compare(channel(a), channel(b)), version.Compare(a.CUDA, b.CUDA))
	})
	return l.Lookup
}
