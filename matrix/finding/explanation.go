package finding

import "envcheck/probe/env"

// Explanation leads from the errors in a log to their causes.
type Explanation struct {
	Schema   int    `json:"schema"`
	Envcheck string `json:"envcheck"`
	Matrix   string `json:"matrix"`
	// Causes has the likeliest first. It is empty where no known error was found.
	Causes []Cause `json:"causes"`
	// RuledOut holds the causes that the environment disproves.
	RuledOut []Cause `json:"ruled_out"`
	// Errors has the most telling first.
	Errors []SeenError `json:"errors"`
	// Verdict is that of a check of the environment.
	Verdict     Verdict         `json:"verdict"`
	Environment env.Environment `json:"environment"`
}

// SeenError is a known message in a log.
type SeenError struct {
	env.Sighting
	Harmless bool `json:"harmless,omitempty"`
}

// Cause is one reason for an error.
type Cause struct {
	// Rule is empty for a cause that lies outside what envcheck checks.
	Rule string `json:"rule,omitempty"`
	// Subject is a package, a library or a known bug's id.
	Subject string `json:"subject,omitempty"`
	Summary string `json:"summary"`
	// Confirmed is set where the environment proves it.
	Confirmed bool `json:"confirmed"`
	// Signature names the error that it explains.
	Signature string     `json:"signature"`
	Evidence  []Evidence `json:"evidence,omitempty"`
	// Fix is the cure of a confirmed cause, and Next the step that would settle another.
	Fix       string `json:"fix,omitempty"`
	Next      string `json:"next,omitempty"`
	Reference string `json:"reference,omitempty"`
}
