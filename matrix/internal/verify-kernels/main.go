// Command verify-kernels compares the matrix's kernel lists with the frameworks that are installed in some prefixes.
// It exits 1 where they differ or the matrix lacks the build, and 2 where a prefix has nothing to compare.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/probe"
)

func main() {
	differs, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "verify-kernels:", err)
		os.Exit(2)
	} else if differs {
		os.Exit(1)
	}
}

func run(prefixes []string) (differs bool, err error) {
	if len(prefixes) == 0 {
		return false, errors.New("name one or more venvs or conda prefixes")
	}
	matrix, err := tables.Load()
	if err != nil {
		return false, err
	}
	for _, prefix := range prefixes {
		e, err := probe.Machine(context.Background(), probe.MachineOptions{Python: prefix, SkipDriver: true})
		if err != nil {
			return false, err
		}
		results := compare(resolve.New(matrix, &e))
		if len(results) == 0 {
			return false, fmt.Errorf("%s holds no kernels of a framework whose kernels the matrix lists", prefix)
		}
		for _, r := range results {
			fmt.Println(r)
			differs = differs || !r.agrees()
		}
	}
	return differs, nil
}
