package section

func withMoves(v View) []Section {
	if v.WithMoves == nil {
		return nil
	}
	destroyed := Table{Title: "Destroyed or replaced all the same:", Rows: each(v.WithMoves.Destroyed, func(address string) Row { return item(code(address)) })}
	return []Section{{
		Name: "Moved blocks", Title: "Scratch plan", Headline: v.WithMoves.Verdict, Priority: Severe, Prominent: true,
		Lead: "What Terraform plans for a copy of the code that has the moved blocks of the findings.", Blocks: []Block{destroyed},
	}}
}
