package follow

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Ignore returns the edit that adds the first allowed one of some paths to a resource's ignore_changes.
// It returns nil if an entry covers the first that is not among the earlier ones, which have not worked.
func (c *Code) Ignore(resource addr.Resource, paths []addr.Path, earlier []config.Ignore) (*hcledit.Edit, error) {
	s, block := &solver{Code: c}, c.Tree.Resource(resource)
	if slices.ContainsFunc(block.Ignores, func(rule config.Ignore) bool { return rule.Path.Contains(paths[0]) && indexOf(earlier, rule.Path) < 0 }) {
		return nil, nil
	}
	var ways []way
	for _, path := range paths {
		if indexOf(block.Ignores, path) < 0 {
			ways = append(ways, func() (*hcledit.Edit, error) { return s.addIgnores(block, path) })
		}
	}
	return c.explain(firstOf(ways...))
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
		return c.explain(s.addIgnores(block, missing[0]))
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

func (s *solver) addIgnores(resource *config.Resource, path addr.Path) (*hcledit.Edit, error) {
	if list := ignoreList(resource); list != nil {
		file := s.file(list.Range)
		return s.offer(file.Collection(list.Expr).Insert(len(resource.Ignores), entryText(file, path)))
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
