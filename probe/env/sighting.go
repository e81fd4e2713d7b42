package env

// Sighting is a known error message in a log. It stands for every line with the same signature.
type Sighting struct {
	// Signature is the message's id in the catalog.
	Signature string `json:"signature"`
	// Text and Source are those of the first line.
	Text   string `json:"text"`
	Source string `json:"source"`
	Count  int    `json:"count"`
	// Context is the first line with those around it, such as the end of its traceback.
	Context string `json:"-"`
}
