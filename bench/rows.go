package main

// row compares a run of envcheck with another program.
type row struct {
	name string
	// args are envcheck's, with paths from the repository's root.
	args []string
	// baseline is the whole command line to compare with.
	baseline []string
}

func rows(python string) []row {
	return []row{{
		name:     "offline check of a 140-package conda list",
		args:     []string{"bench/testdata/conda-list.txt", "--gpu", "RTX 2080 Ti", "--driver", "450.80.02"},
		baseline: []string{python, "-c", "pass"},
	}}
}
