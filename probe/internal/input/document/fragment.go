package document

import "envcheck/probe/env"

// Fragment is a run of lines that one reader has understood, with the facts in it.
type Fragment struct {
	// Format names what it is: "nvidia-smi", "pip install command".
	Format string
	// First and Last are line numbers from 1, both included.
	First, Last int
	Facts       env.Environment
}
