package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
)

// corpusCauses leads from words in a file's label to those that its error must have.
var corpusCauses = map[string]string{
	"backend stub": "backend stub", "encrypted": "encrypted by OpenTofu", "zero bytes": "file is empty", "JSON syntax": "invalid JSON syntax",
	"not addresses": "resource key", "deposed is boolean": "deposed holds the wrong kind", "same address twice": "stands twice",
	`["replace"]`: `["replace"]`, "provider address": "provider address", "version missing": "has no version", "legacy": "legacy namespace",
}

func TestCorpus(t *testing.T) {
	t.Parallel()
	folder := os.Getenv("TFSTRATA_CORPUS")
	if folder == "" {
		t.Skip("TFSTRATA_CORPUS is not set")
	}
	reader := csv.NewReader(strings.NewReader(fileText(t, filepath.Join(folder, "MANIFEST.tsv"))))
	reader.Comma, reader.LazyQuotes = '\t', true
	records, err := reader.ReadAll()
	succeed(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		t.Run(row["file"], func(t *testing.T) {
			command := map[string]string{"state": "state", "show": "state", "plan": "audit", "lock": "lock"}[row["kind"]]
			result := offline(t, command, filepath.Join(folder, row["file"]), "--format", "json")
			switch {
			case strings.Contains(row["note"], "backend stub"):
				wantCause(result, row["note"])
			case row["valid"] != "yes":
				wantCause(result, row["valid"])
			default:
				for column, got := range figuresOf(result.exits(0).stack()) {
					wantEqual(t, column, got, row[column])
				}
			}
		})
	}
}

func wantCause(result outcome, label string) {
	result.t.Helper()
	result.exits(1)
	for inLabel, inError := range corpusCauses {
		if strings.Contains(label, inLabel) {
			result.complains(inError)
		}
	}
}

// figuresOf spells a report as the manifest does.
func figuresOf(s *report.Stack) map[string]string {
	switch {
	case s.Plan != nil:
		return map[string]string{
			"version": s.Plan.FormatVersion, "terraform_version": figure(s.Plan.TerraformVersion),
			"resource_drift": figure(&s.Plan.ResourceDrift), "non_noop_changes": figure(&s.Plan.Changes),
		}
	case s.Lock != nil:
		hashes := 0
		for _, provider := range s.Lock.Providers {
			hashes += len(provider.Hashes)
		}
		return map[string]string{"providers": fmt.Sprint(len(s.Lock.Providers)), "hashes": figure(&hashes)}
	}
	counts := s.State.Counts
	figures := map[string]string{
		"serial": figure(s.State.Serial), "lineage": figure(s.State.Lineage), "terraform_version": figure(s.State.TerraformVersion),
		"managed": figure(&counts.Managed), "data": figure(&counts.Data), "deposed": figure(&counts.Deposed), "tainted": figure(&counts.Tainted),
	}
	if s.State.Source != "show" {
		figures["version"] = figure(s.State.Version)
	}
	return figures
}

func figure[T any](v *T) string {
	if v == nil || fmt.Sprint(*v) == "" {
		return "-"
	}
	return fmt.Sprint(*v)
}
