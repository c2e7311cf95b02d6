package follow

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Ignore returns the edit that adds the first allowed one of some paths to a resource's ignore_changes.
// It returns nil if an entry covers the first that is not among those of the earlier code, which have not worked.
// Only the edit for the first path can be one that [hcledit.Edit.Appends].
func (c *Code) Ignore(resource addr.Resource, paths []addr.Path, earlier *Code) (*hcledit.Edit, error) {
	s, block := &solver{Code: c}, c.Tree.Resource(resource)
	isNew := func(rule config.Ignore) bool { return indexOf(earlier.rulesAround(resource, rule.Path), rule.Path) < 0 }
	if slices.ContainsFunc(c.rulesAround(resource, paths[0]), isNew) {
		return nil, nil
	}
	var ways []way
	for at, path := range paths {
		if indexOf(c.rulesAround(resource, path), path) < 0 {
			ways = append(ways, func() (*hcledit.Edit, error) { return s.addIgnores(block, path, at == 0) })
		}
	}
	return c.explain(firstOf(ways...))
}

// rulesAround returns the entries of a resource's ignore_changes that contain a path.
func (c *Code) rulesAround(resource addr.Resource, path addr.Path) (rules []config.Ignore) {
	block := c.Tree.Resource(resource)
	index := remembered(&c.rules, resource, func() *value.PathIndex {
		return value.IndexPaths(block.Ignores, func(rule config.Ignore) addr.Path { return rule.Path })
	})
	for _, at := range index.Around(path) {
		rules = append(rules, block.Ignores[at])
	}
	return rules
}

// Mend returns the next edit that puts other entries of ignore_changes in the place of one.
func (c *Code) Mend(resource addr.Resource, broken addr.Path, instead []addr.Path) (*hcledit.Edit, error) {
	s, block := &solver{Code: c}, c.Tree.Resource(resource)
	missing := slices.DeleteFunc(slices.Clone(instead), func(path addr.Path) bool { return indexOf(block.Ignores, path) >= 0 })
	at := indexOf(block.Ignores, broken)
	goes := at >= 0 && !slices.ContainsFunc(instead, func(path addr.Path) bool { return slices.Equal(path, broken) })
	if !goes && len(missing) == 0 {
		return nil, nil
	} else if !goes {
		return c.explain(s.addIgnores(block, missing[0], false))
	}
	list := ignoreList(block).Expr
	file := s.file(list.Range())
	if len(missing) == 0 {
		return s.offer(file.Collection(list).Remove(at))
	}
	entries, _ := hcl.ExprList(list) // it has the entry
	return s.offer(file.Replace(entries[at].Range(), entryText(file, missing[0])))
}

func indexOf(rules []config.Ignore, path addr.Path) int {
	return slices.IndexFunc(rules, func(rule config.Ignore) bool { return slices.Equal(rule.Path, path) })
}

func ignoreList(resource *config.Resource) *hcl.Attribute {
	for _, lifecycle := range resource.Block().Blocks("lifecycle") {
		return lifecycle.Argument("ignore_changes")
	}
	return nil
}

func (s *solver) addIgnores(resource *config.Resource, path addr.Path, mayAppend bool) (*hcledit.Edit, error) {
	if list := ignoreList(resource); list != nil {
		file := s.file(list.Range)
		entries := remembered(&s.ruleLists, resource.Address, func() hcledit.Collection { return file.Collection(list.Expr) })
		edit := entries.Append(entryText(file, path))
		edit.Appends = edit.Appends && mayAppend
		return s.offer(edit)
	}
	block := resource.Block()
	if block.Syntax() == nil {
		return nil, inJSON(block)
	}
	file := s.file(block.Syntax().TypeRange)
	for _, lifecycle := range block.Syntax().Body.Blocks {
		if lifecycle.Type == "lifecycle" {
			return s.offer(file.AddArgument(lifecycle, "ignore_changes", "["+path.String()+"]"))
		}
	}
	return s.offer(file.AddBlock(block.Syntax(), nil, hcledit.Block("lifecycle", []string{"ignore_changes = [" + path.String() + "]"})))
}

func entryText(file hcledit.File, path addr.Path) string {
	if file.JSON {
		return hcledit.IndentedJSON(path.String(), 0)
	}
	return path.String()
}
