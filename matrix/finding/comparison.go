package finding

// Comparison is what differs among some environments.
type Comparison struct {
	Schema   int    `json:"schema"`
	Envcheck string `json:"envcheck"`
	Matrix   string `json:"matrix"`
	// Groups has the largest first.
	Groups      []Group      `json:"groups"`
	Differences []Difference `json:"differences"`
	Unread      []Unread     `json:"unread"`
}

// Group is the members that agree in every fact that matters, and fare alike.
type Group struct {
	Members []string `json:"members"`
	Verdict Verdict  `json:"verdict"`
	// Findings holds the errors and warnings of the first member, but waived ones. No fix is searched for.
	Findings []Finding `json:"findings"`
	// Facts holds the group's value for each difference. It is empty for a thing that is absent, and left out where unknown.
	Facts map[string]string `json:"facts"`
}

// Difference is a fact on which members disagree. Those that do not state it are left out.
type Difference struct {
	Fact string `json:"fact"`
	// Values has the commonest first.
	Values []Value `json:"values"`
}

// Value is one side of a difference. With no Value, its members lack the thing.
type Value struct {
	Value   string   `json:"value,omitempty"`
	Members []string `json:"members"`
}

// Unread is a member that could not be compared.
type Unread struct {
	Member string `json:"member"`
	Cause  string `json:"cause"`
}
