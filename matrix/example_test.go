package matrix_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"envcheck/matrix"
	"envcheck/probe"
	"envcheck/report"
)

// Read a listing, check it against a GPU, and print the report.
func Example() {
	listing := strings.NewReader("torch==2.4.0+cu121\ntorchvision==0.19.0+cu121\n")
	input, err := probe.Read("freeze.txt", listing, probe.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	m, err := matrix.Load()
	if err != nil {
		log.Fatal(err)
	}
	environment := probe.Redact(input.Environment)
	if environment.GPUs, err = m.GPUs("A100"); err != nil {
		log.Fatal(err)
	}
	result, err := m.Check(environment, matrix.Options{})
	if err != nil {
		log.Fatal(err)
	}
	report.WriteLine(os.Stdout, result) // report.Write prints all of it
	// Output:
	// envcheck: PASS: 9 checks passed, 24 not run.
}

func ExampleMatrix_Check() {
	m, err := matrix.Load()
	if err != nil {
		log.Fatal(err)
	}
	environment, err := probe.Target{Packages: []string{"torch==1.10.0+cu102"}}.Environment()
	if err != nil {
		log.Fatal(err)
	}
	if environment.GPUs, err = m.GPUs("RTX 3090"); err != nil {
		log.Fatal(err)
	}
	result, err := m.Check(environment, matrix.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict)
	for _, f := range result.Findings {
		fmt.Println(f.Severity, f.Rule, f.Subject)
	}
	// Output:
	// fail
	// error gpu-cuda torch
}

func ExampleMatrix_Suggest() {
	m, err := matrix.Load()
	if err != nil {
		log.Fatal(err)
	}
	environment, err := probe.Target{Driver: "470.82", Packages: []string{"torch==2.1.0+cu121"}}.Environment()
	if err != nil {
		log.Fatal(err)
	}
	suggestion, err := m.Suggest(environment, matrix.Options{}, "driver")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(suggestion.Plans[0].Packages)
	// Output: [torch==2.1.0+cu118]
}
