package probe_test

import (
	"fmt"
	"log"
	"strings"

	"envcheck/probe"
)

func ExampleRead() {
	listing := "# Name Version Build Channel\npytorch 1.10.0 py3.8_cuda11.3_cudnn8.2.0_0 pytorch\n"
	input, err := probe.Read("env.txt", strings.NewReader(listing), probe.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	p := input.Environment.Packages[0]
	fmt.Printf("%s: %s %s, %s at %s\n", input.Format, p.Name, p.Version, p.Basis, p.Source)
	// Output: conda list: torch 1.10.0, installed at env.txt:2
}
