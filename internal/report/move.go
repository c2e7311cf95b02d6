package report

import "fmt"

// Move is a moved block that the root module lacks.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Block returns the HCL, ready to paste.
func (m Move) Block() string {
	return fmt.Sprintf("moved {\n  from = %s\n  to   = %s\n}", m.From, m.To)
}

// WithMoves is what Terraform plans once the moved blocks are added. A replacement
// counts under both Add and Destroy, as in Terraform's own summary.
type WithMoves struct {
	Add     int `json:"add"`
	Change  int `json:"change"`
	Destroy int `json:"destroy"`
	// Other counts the objects that are imported or forgotten, and the outputs that change.
	Other int `json:"other"`
	// Destroyed names what is destroyed or replaced all the same.
	Destroyed []string `json:"destroyed"`
	// Verdict says all of that in plain words.
	Verdict string `json:"verdict"`
}
