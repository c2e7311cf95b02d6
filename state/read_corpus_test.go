package state_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/tf/input"
	"github.com/tfstrata/tfstrata/state"
)

// manifest returns the rows of the corpus's MANIFEST.tsv, with "" for "-" and
// each file's full path.
func manifest(t *testing.T) []map[string]string {
	t.Helper()
	folder := os.Getenv("TFSTRATA_CORPUS")
	if folder == "" {
		t.Skip("TFSTRATA_CORPUS is not set")
	}
	reader := csv.NewReader(openFile(t, filepath.Join(folder, "MANIFEST.tsv")))
	reader.Comma, reader.LazyQuotes = '\t', true
	records, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var rows []map[string]string
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, value := range record {
			if value != "-" {
				row[records[0][i]] = value
			}
		}
		row["file"] = filepath.Join(folder, row["file"])
		rows = append(rows, row)
	}
	return rows
}

func openFile(t *testing.T, path string) *os.File {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

func TestCorpusKinds(t *testing.T) {
	kinds := map[string]input.Kind{"state": input.State, "show": input.ShownState, "plan": input.Plan, "lock": input.LockFile}
	for _, row := range manifest(t) {
		want := kinds[row["kind"]]
		if strings.Contains(row["valid"], "zero bytes") {
			want = input.Empty
		}
		if got, _, err := input.Sniff(openFile(t, row["file"])); got != want || err != nil {
			t.Errorf("%s is %s, %v; want %s", row["file"], got, err, want)
		}
	}
}

func TestCorpusStates(t *testing.T) {
	for _, row := range manifest(t) {
		if row["kind"] != "state" && row["kind"] != "show" {
			continue
		}
		t.Run(filepath.Base(row["file"]), func(t *testing.T) {
			s, err := state.Read(openFile(t, row["file"]), everything)
			switch {
			case strings.Contains(row["note"], "backend stub"):
				expect(t, errors.Is(err, state.ErrBackendStub), true)
			case row["valid"] != "yes":
				expectCause(t, err, row["valid"])
			case err != nil:
				t.Fatal(err)
			default:
				expectFigures(t, s, row)
			}
		})
	}
}

func expectCause(t *testing.T, err error, label string) {
	t.Helper()
	for inLabel, inError := range map[string]string{"syntax": "syntax", "encrypted": "encrypted", "zero bytes": "no state", "not addresses": "resource key"} {
		if err == nil || strings.Contains(label, inLabel) && !strings.Contains(err.Error(), inError) {
			t.Fatalf("got %v for %q", err, label)
		}
	}
}

func expectFigures(t *testing.T, s *state.State, row map[string]string) {
	t.Helper()
	counts := s.Counts()
	got := map[string]string{
		"managed": fmt.Sprint(counts.Managed), "data": fmt.Sprint(counts.Data),
		"tainted": fmt.Sprint(counts.Tainted), "deposed": fmt.Sprint(counts.Deposed),
		"lineage": s.Lineage, "terraform_version": s.TerraformVersion,
	}
	if !s.Shown {
		got["version"], got["serial"] = fmt.Sprint(s.Version), fmt.Sprint(s.Serial)
	}
	for column, value := range got {
		if value != row[column] {
			t.Errorf("%s is %q, want %q", column, value, row[column])
		}
	}
}
