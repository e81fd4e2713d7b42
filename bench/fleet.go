package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

// fleet compares 10,000 reports, as files and as one labelled stream.
func (b *bench) fleet() error {
	files, stream := b.path("fleet"), b.path("fleet.log")
	if err := writeFleet(files, stream, 10_000); err != nil {
		return err
	}
	return b.compare(
		row{ours: b.check("compare, folder of 10000 reports", "compare", files), baseline: countLines(stream), runs: fewRuns},
		row{ours: b.check("compare, stream of 10000 reports", "compare", stream), baseline: countLines(stream), runs: fewRuns},
	)
}

func writeFleet(files, stream string, nodes int) error {
	if err := os.Mkdir(files, 0o700); err != nil {
		return err
	}
	file, err := os.Create(stream)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for node := 0; node < nodes && err == nil; node++ {
		e := nodeEnvironment(node)
		var text []byte
		if text, err = json.MarshalIndent(finding.Report{Schema: finding.Schema, Environment: e}, "", "  "); err == nil {
			err = os.WriteFile(filepath.Join(files, e.Host+".json"), text, 0o600)
		}
		label := fmt.Sprintf("%4d: ", node)
		fmt.Fprintln(out, label+strings.ReplaceAll(string(text), "\n", "\n"+label))
	}
	return errors.Join(err, out.Flush(), file.Close())
}

// nodeEnvironment has 8 GPUs and 200 packages, and its own UUIDs, free memory and paths.
func nodeEnvironment(node int) env.Environment {
	e := env.Environment{Host: fmt.Sprintf("node%05d", node), Driver: &env.Driver{Version: fmt.Sprintf("550.%d.07", 90+node%1000/999)}}
	for i := range 8 {
		e.GPUs = append(e.GPUs, env.GPU{
			Index: i, Name: "NVIDIA H100 80GB HBM3", UUID: fmt.Sprintf("GPU-%032x", node*8+i), Capability: "9.0", Visible: true,
			Memory: env.Memory{TotalMiB: 81559, FreeMiB: new(81000 - node - i)}, Origin: env.Origin{Source: "NVML", Basis: env.Probed},
		})
	}
	site := "/scratch/" + e.Host + "/venv/lib/python3.12/site-packages"
	for i := range 200 {
		name := fmt.Sprint("package-", i)
		e.Packages = append(e.Packages, env.Package{
			Name: name, Version: "2.4.0", Installer: env.Pip, Path: site,
			Origin: env.Origin{Source: site + "/" + name + "-2.4.0.dist-info", Basis: env.Installed},
		})
	}
	e.Packages[0].Name, e.Packages[0].Local = "torch", "cu121"
	return e
}
