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
