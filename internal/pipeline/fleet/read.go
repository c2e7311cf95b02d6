package fleet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/input"
)

// ReadReport reads a JSON report of any release with the same major format.
func ReadReport(r io.Reader) (*report.Report, error) {
	const fix = "give the output of a tfstrata command with --format json"
	kind, r, err := input.Sniff(r)
	if err != nil {
		return nil, err
	}
	if kind != input.Report {
		return nil, fmt.Errorf("this is %s, not a report: %s", kind, fix)
	}
	text, err := input.ReadJSON(r)
	if err != nil {
		return nil, err
	}
	var result report.Report
	err = json.Unmarshal(text, &result)
	major, _, _ := strings.Cut(report.FormatVersion, ".")
	switch {
	case result.FormatVersion != "" && !strings.HasPrefix(result.FormatVersion, major+"."):
		return nil, fmt.Errorf("the report has format %q, and this release reads %s.x: upgrade tfstrata", result.FormatVersion, major)
	case err != nil || slices.Contains(result.Stacks, nil):
		return nil, cmp.Or(input.CheckJSON(bytes.NewReader(text)), errors.New("the report has been edited out of shape: "+fix))
	}
	return &result, nil
}
