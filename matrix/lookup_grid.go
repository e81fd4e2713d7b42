package matrix

import (
	"fmt"
	"maps"
	"slices"

	"envcheck/internal/version"
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

func isWheel(a tables.Artifact) bool { return a.Channel == tables.Wheel }

// allGenerations leaves out the Jetson chips, but on Arm.
func allGenerations(stack *resolve.Stack) []*tables.Architecture {
	return slices.DeleteFunc(stack.Tables.Architectures(), func(a *tables.Architecture) bool { return a.Tegra && stack.Target.Arch != "arm64" })
}

// generations returns every chip that the target's GPUs may be, or all if it has none.
func (l *lookup) generations() ([]*tables.Architecture, error) {
	if len(l.stack.AllGPUs) == 0 {
		return allGenerations(l.stack), nil
	}
	var capabilities []string
	for _, gpu := range l.stack.AllGPUs {
		if slices.ContainsFunc(gpu.Candidates, func(c string) bool { return l.stack.Tables.Architecture(c) == nil }) {
			all := l.stack.Tables.Architectures()
			return nil, fmt.Errorf("the matrix of %s does not know %q; its newest is %s", l.Matrix, gpu.Name, all[len(all)-1].Capability)
		}
		capabilities = append(capabilities, gpu.Candidates...)
	}
	return slices.DeleteFunc(l.stack.Tables.Architectures(), func(a *tables.Architecture) bool { return !slices.Contains(capabilities, a.Capability) }), nil
}

// fillGrid adds the CUDA builds that are wanted. A build joins the row of the release before it where they are alike.
func (l *lookup) fillGrid(columns []*tables.Architecture, releases []string, wanted func(tables.Artifact) bool) {
	for _, a := range columns {
		l.Grid.Columns = append(l.Grid.Columns, finding.GridColumn{Capability: a.Capability, Family: a.Family})
		l.cite(a.Row)
	}
	previous := ""
	for _, release := range releases {
		for _, artifact := range l.stack.Artifacts(l.spec, release) {
			if artifact.CUDA == env.CPU || !wanted(artifact) {
				continue
			}
			row := l.rowOf(artifact, columns)
			if runsSomewhere(row) {
				l.cite(artifact.Row)
			}
			same := slices.IndexFunc(l.Grid.Rows, func(r finding.GridRow) bool {
				return r.Versions[len(r.Versions)-1] == previous && r.Channel == row.Channel && r.CUDA == row.CUDA &&
					r.KernelsUnverified == row.KernelsUnverified && maps.Equal(r.Runs, row.Runs)
			})
			if same >= 0 {
				l.Grid.Rows[same].Versions = append(l.Grid.Rows[same].Versions, release)
			} else {
				l.Grid.Rows = append(l.Grid.Rows, row)
			}
		}
		previous = release
	}
}

// rowOf resolves an environment with just that build, so that its cells are the `supports` of a check.
func (l *lookup) rowOf(a tables.Artifact, columns []*tables.Architecture) finding.GridRow {
	installed := env.Package{Name: torch, Version: a.Version, CUDA: a.CUDA, Installer: env.Pip, Origin: env.Origin{Basis: env.Installed}}
	if !isWheel(a) {
		installed.Installer, installed.Channel = env.Conda, a.Channel
	}
	supported := supports(resolve.New(l.stack.Tables, &env.Environment{Platform: l.stack.Env.Platform, Packages: []env.Package{installed}}))
	row := finding.GridRow{
		Versions: []string{a.Version}, Channel: a.Channel, CUDA: a.CUDA, Runs: map[string]finding.Runs{},
		KernelsUnverified: a.Unverified.Has("cubins") || a.Unverified.Has("ptx") || a.Cubins == "" && a.PTX == "",
	}
	driver := l.stack.Driver
	for _, gpu := range columns {
		i := slices.IndexFunc(supported, func(s finding.Support) bool { return s.Capability == gpu.Capability })
		switch {
		case i < 0, version.Below(driver.Version, supported[i].MinDriver), resolve.DriverDropped(driver.Module, gpu):
			row.Runs[gpu.Capability] = finding.RunsNot
		case supported[i].JIT:
			row.Runs[gpu.Capability] = finding.RunsByJIT
		default:
			row.Runs[gpu.Capability] = finding.RunsNatively
		}
	}
	return row
}

func runsSomewhere(row finding.GridRow) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(row.Runs)), func(r finding.Runs) bool { return r != finding.RunsNot })
}

func (l *lookup) dropRowsThatNeverRun() {
	l.Grid.Rows = slices.DeleteFunc(l.Grid.Rows, func(row finding.GridRow) bool { return !runsSomewhere(row) })
}

// dropOldColumns drops the generations from before the first that any row runs on, unless they were asked for.
func (l *lookup) dropOldColumns() {
	for len(l.stack.AllGPUs) == 0 && slices.ContainsFunc(l.Grid.Rows, runsSomewhere) {
		oldest := l.Grid.Columns[0].Capability
		if slices.ContainsFunc(l.Grid.Rows, func(row finding.GridRow) bool { return row.Runs[oldest] != finding.RunsNot }) {
			return
		}
		l.Grid.Columns = l.Grid.Columns[1:]
		for _, row := range l.Grid.Rows {
			delete(row.Runs, oldest)
		}
	}
}
