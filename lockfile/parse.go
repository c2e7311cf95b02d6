package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

var fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "provider", LabelNames: []string{"address"}},
	{Type: "module", LabelNames: []string{"path"}}, // reserved: both binaries accept and ignore it
}}

var providerSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{
	{Name: "version"}, {Name: "constraints"}, {Name: "hashes"},
}}

// Parse reads a lock file from UTF-8 text, with or without a byte order mark.
// The name is used only in the error, which gives the line, the cause and the
// fix of the first problem found.
func Parse(name string, src []byte) (*File, error) {
	blocks, err := parseBlocks(name, src)
	if err != nil {
		return nil, err
	}
	locked := map[string]Provider{}
	for _, block := range blocks.OfType("provider") {
		if first, ok := locked[block.Labels[0]]; ok {
			return nil, errorAt(block.DefRange, fmt.Sprintf("provider %s is already locked on line %d", first.Address, first.Line),
				"delete one of the two blocks")
		}
		p, err := decodeProvider(block)
		if err != nil {
			return nil, err
		}
		locked[p.Address] = p
	}
	byAddress := func(a, b Provider) int { return cmp.Compare(a.Address, b.Address) }
	return &File{Providers: slices.SortedFunc(maps.Values(locked), byAddress)}, nil
}

func decodeProvider(block *hcl.Block) (Provider, error) {
	p := Provider{Address: block.Labels[0], Line: block.DefRange.Start.Line}
	if err := checkAddress(p.Address); err != nil {
		return p, errorAt(block.DefRange, fmt.Sprintf("provider address %q %v", p.Address, err), fixBlock)
	}
	content, diags := block.Body.Content(providerSchema)
	if diags.HasErrors() {
		return p, firstError(diags, block.DefRange)
	}
	if content.Attributes["version"] == nil {
		return p, errorAt(block.DefRange, fmt.Sprintf("provider %s has no version", p.Address), fixBlock)
	}

	var err error
	if p.Version, err = decodeNormalised(content.Attributes["version"], normaliseVersion); err != nil {
		return p, err
	}
	if p.Constraints, err = decodeNormalised(content.Attributes["constraints"], normaliseConstraints); err != nil {
		return p, err
	}
	p.Hashes, err = decodeHashes(content.Attributes["hashes"])
	return p, err
}

// checkAddress returns an error that continues the sentence "The address ...".
func checkAddress(address string) error {
	parsed, err := tfaddr.ParseProviderSource(address)
	switch {
	case err != nil || !parsed.HasKnownNamespace():
		return errors.New("is not a valid HOST/NAMESPACE/TYPE")
	case parsed.IsLegacy():
		return errors.New(`has the legacy namespace "-", which cannot be locked`)
	case parsed.IsBuiltIn():
		return errors.New("is built in, and so cannot be locked")
	case parsed.String() != address:
		return fmt.Errorf("is not in its full, normalised form, such as %q", parsed)
	}
	return nil
}

// decodeNormalised returns an optional string argument that must be spelled
// exactly as init writes it.
func decodeNormalised(attr *hcl.Attribute, normalise func(string) (string, error)) (string, error) {
	if attr == nil {
		return "", nil
	}
	text, err := decodeString(attr.Expr, attr.Name)
	if err != nil {
		return "", err
	}
	normal, err := normalise(text)
	if err != nil {
		return "", errorAt(attr.Range, err.Error(), fixBlock)
	}
	if normal != text {
		return "", errorAt(attr.Range, fmt.Sprintf("the %s argument is not in normalised form", attr.Name), fmt.Sprintf("write %q", normal))
	}
	return text, nil
}

func decodeHashes(attr *hcl.Attribute) ([]Hash, error) {
	if attr == nil {
		return nil, nil
	}
	items, diags := hcl.ExprList(attr.Expr)
	if diags.HasErrors() || len(items) == 0 {
		return nil, errorAt(attr.Range, "hashes is not a list of at least one hash", fixHashes)
	}
	hashes := make([]Hash, len(items))
	for i, item := range items {
		text, err := decodeString(item, "a hash")
		if err != nil {
			return nil, err
		}
		hashes[i] = Hash(text)
		if hashes[i].Scheme() == "" {
			return nil, errorAt(item.Range(), `a hash does not start with a scheme such as "h1:"`, fixHashes)
		}
	}
	return hashes, nil
}

func decodeString(expr hcl.Expression, what string) (string, error) {
	value, diags := limit.Constant(expr)
	if diags.HasErrors() || value.Type() != cty.String || value.IsNull() || !value.IsKnown() {
		return "", errorAt(expr.Range(), what+" is not a quoted string", fixBlock)
	}
	return value.AsString(), nil
}
