package section

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func state(v View) []Section {
	s := v.State
	if s == nil {
		return nil
	}
	headline := "encrypted"
	if c := s.Counts; c != nil {
		headline = fmt.Sprintf("%d managed, %d data, %d tainted, %d deposed", c.Managed, c.Data, c.Tainted, c.Deposed)
	}
	source := when(s.URL != "", "read from "+s.URL)
	return append([]Section{{
		Name: NameState, Title: "State", Priority: Minor, Inventory: v.Command != "state", Summary: Facts(plain(stateOrigin(s), source)),
		Headline: headline + when(s.Partial, " (partial: only what came before the damage)"),
		Lead:     "Terraform's record of the objects that it manages, and of the data that it only reads.",
		Blocks:   []Block{plain(stateOrigin(s), source), tallies("Module", s.ByModule), tallies("Provider", s.ByProvider), tallies("Type", s.ByType)},
	}}, secrets(v)...)
}

// stateOrigin places a state in its history, and names the Terraform that wrote it.
func stateOrigin(s *report.State) string {
	verb := either(s.Source == "show", "shown", "written")
	return fmt.Sprintf("serial %s, lineage %s, format %s, %s by %s",
		valueOr(s.Serial, "unknown"), lineageOf(s.Lineage), valueOr(s.Version, "unknown"), verb, valueOr(s.TerraformVersion, "an unknown version"))
}

func lineageOf(lineage *string) string { return cmp.Or(valueOr(lineage, "unknown"), "none") }

// valueOr prints what a pointer holds, or else the fallback.
func valueOr[T int | uint64 | string](v *T, fallback string) string {
	if v == nil {
		return fallback
	}
	return fmt.Sprint(*v)
}

func tallies(by string, all []report.Tally) Table {
	return Table{
		Title: "Objects by " + strings.ToLower(by), Priority: Background,
		Columns: []Column{{Title: "Managed", Width: 8, Numeric: true}, {Title: "Data", Width: 8, Numeric: true}, {Title: by, Width: 78, Address: true}},
		Rows: each(all, func(t report.Tally) Row {
			return row(plain(strconv.Itoa(t.Managed)), plain(strconv.Itoa(t.Data)), code(t.Name))
		}),
	}
}

var secretReasons = map[report.SecretReason]string{
	report.SecretMarked:  "Terraform marks it as sensitive.",
	report.SecretSchema:  "The provider declares it sensitive.",
	report.SecretName:    "It is named like a secret.",
	report.SecretContent: "It holds a private key, a token or the like.",
	report.SecretCopy:    "It holds a secret that is known from elsewhere.",
}

func secrets(v View) []Section {
	table := Table{
		Columns: []Column{{Title: "Object", Width: 46, Address: true}, {Title: "Path"}, {Title: "Known by", Width: when(v.Detail < Full, 8)}},
		Rows: each(v.State.Secrets, func(s report.Secret) Row {
			reason := cmp.Or(when(v.Detail == Full, secretReasons[s.Reason]), string(s.Reason))
			return row(code(text.Object(s.Address, s.Deposed)), code(s.Path), plain(reason))
		}),
	}
	return ifContent(Section{
		Name: NameSecrets, Title: "Secrets", Priority: Minor, Inventory: v.Command != "state", Blocks: []Block{table},
		Summary:  Facts(notes(report.List(each(v.State.Secrets, func(s report.Secret) string { return text.Join(".", s.Address, s.Path) }), 2))),
		Headline: "in plain text at " + report.Count(len(table.Rows), "place") + " in state",
		Lead:     "Whoever can read the state can read these. Their values are not in this report.",
	})
}
