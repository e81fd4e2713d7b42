package tooloutput

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/nvsmi"
	"envcheck/probe/internal/secrets"
)

const xmlRoot = "nvidia_smi_log"

type xmlMemory struct {
	Total string `xml:"fb_memory_usage>total"`
	Free  string `xml:"fb_memory_usage>free"`
}

type xmlLog struct {
	Driver string `xml:"driver_version"`
	KMD    string `xml:"kmd_version"`
	CUDA   string `xml:"cuda_version"`
	UMD    string `xml:"cuda_umd_version"`
	GPUs   []struct {
		Name   string      `xml:"product_name"`
		UUID   string      `xml:"uuid"`
		Model  string      `xml:"driver_model>current_dm"`
		Slices []xmlMemory `xml:"mig_devices>mig_device"`
		xmlMemory
	} `xml:"gpu"`
}

// readSMIXML keeps what comes before a break in the XML, and reports the break as a problem.
func readSMIXML(d *page, first int) (env.Environment, int, bool) {
	log, last, err := decodeSMIXML(d, first)
	if log == nil {
		return env.Environment{}, 0, false
	}
	var e env.Environment
	origin := d.observed(first)
	if err != nil {
		e.Problems = []env.Problem{{Cause: err.Error(), Source: origin.Source}}
	}
	if version := nvsmi.Version(log.KMD+" "+log.Driver, ""); version != "" {
		e.Driver = &env.Driver{Version: version, CUDA: nvsmi.Version(log.UMD+" "+log.CUDA, ""), Origin: origin}
	}
	for index, found := range log.GPUs {
		gpu := env.GPU{
			Index: index, Name: found.Name, UUID: found.UUID, Visible: true, MIG: len(found.Slices) > 0,
			Memory: nvsmi.Memory(found.Total, found.Free), Origin: origin,
		}
		for _, slice := range found.Slices {
			gpu.Slices = append(gpu.Slices, env.Slice{Visible: true, Memory: nvsmi.Memory(slice.Total, slice.Free)})
		}
		if slices.Contains(windowsModes, found.Model) {
			e.Platform = &env.Platform{OS: "windows", Origin: origin}
		}
		e.GPUs = append(e.GPUs, gpu)
	}
	return e, last, true
}

// decodeSMIXML returns nil unless the document starts at this line.
func decodeSMIXML(d *page, first int) (*xmlLog, int, error) {
	line := d.at(first)
	if !startsWithAny(line, "<?xml", "<!DOCTYPE", "<"+xmlRoot) || !strings.Contains(line+d.at(d.next(first)), xmlRoot) {
		return nil, 0, nil
	}
	closed := strings.Contains(line, "</"+xmlRoot)
	last := d.extend(first, func(i int) bool {
		belongs := !closed && strings.Contains(d.at(i)+d.at(d.next(i)), "<") // an element's text may have a line of its own
		closed = strings.Contains(d.at(i), "</"+xmlRoot)
		return belongs
	})
	decoder := xml.NewDecoder(strings.NewReader(d.join(first, last)))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	log := &xmlLog{}
	err := decoder.Decode(log)
	if err == nil {
		return log, last, nil
	}
	cause := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		cause = syntax.Msg
	}
	stop, _ := decoder.InputPos()
	return log, last, fmt.Errorf("%s: nvidia-smi's XML is broken or cut short: %s", d.observed(first+stop-1).Source, secrets.Excerpt(cause))
}
