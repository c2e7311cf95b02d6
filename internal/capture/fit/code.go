package fit

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// againstCode returns the first difference between a plan and the code, or else the first doubt.
func againstCode(e *evidence.Stack, plan *drift.Plan, start records) (difference, doubt string) {
	planned := planjson.ConfigurationOf(plan.JSON)
	if plan.RefreshOnly() && len(start) > 0 { // with no object, it may be a normal plan of no code
		return ofAnotherStack(e.Code, planned), ""
	}
	if difference = cmp.Or(differentBlock(e.Code, planned), e.Code.FirstDifference(planned)); difference != "" || plan.RefreshOnly() {
		return difference, ""
	}
	evaluator := e.Code.Evaluator(e.Variables())
	if difference = differentInstance(e.Code, evaluator, plan); difference != "" {
		return difference, ""
	}
	return differentValue(e, evaluator, plan, planned)
}

// ofAnotherStack is all that is asked of a refresh-only plan. It compares state with reality,
// so an edit to the code does not outdate it.
func ofAnotherStack(code *config.Tree, planned *planjson.Configuration) string {
	shared := 0
	for resource := range planned.Resources {
		if code.Resource(resource) != nil || !code.Known(resource.Module) {
			shared++
		}
	}
	if 2*shared >= len(planned.Resources) {
		return ""
	}
	return differentBlock(code, planned)
}

func differentBlock(code *config.Tree, planned *planjson.Configuration) string {
	for _, resource := range slices.SortedFunc(maps.Keys(planned.Resources), addr.Resource.Compare) {
		if resource.Mode != addr.Ephemeral && code.Known(resource.Module) && code.Resource(resource) == nil {
			return fmt.Sprintf("it has a block %s, which the code does not", resource)
		}
	}
	for _, block := range code.Resources() {
		if block.Address.Mode == addr.Managed && len(planned.Modules) > 0 && planned.Resources[block.Address] == nil {
			return fmt.Sprintf("it has no block %s, which the code has at %s", block.Address, block.Pos)
		}
	}
	return ""
}

// differentInstance finds an edit to count or for_each, wherever their values come from.
func differentInstance(code *config.Tree, evaluator *config.Evaluator, plan *drift.Plan) string {
	planned := map[addr.Instance]bool{}
	for _, change := range plan.JSON.ResourceChanges {
		instance, _ := addr.ParseInstance(change.Address) // checked when the plan was read
		if instance.Mode != addr.Managed || change.DeposedKey != "" || planjson.ActionOf(change.Change).Vacates() {
			continue
		}
		planned[instance] = true
		if _, lacks := evaluator.Lacks(instance); lacks || code.Known(instance.Resource().Module) && code.Resource(instance.Resource()) == nil {
			return fmt.Sprintf("it has %s, which the code does not make", instance)
		}
	}
	for _, block := range code.Resources() {
		instances, _ := evaluator.Instances(block.Address)
		missing := slices.IndexFunc(instances, func(instance addr.Instance) bool { return !planned[instance] })
		// A targeted plan leaves out whole resources, and OpenTofu does not say that it is one.
		inPlan := slices.ContainsFunc(instances, func(instance addr.Instance) bool { return planned[instance] })
		if block.Address.Mode == addr.Managed && missing >= 0 && !planjson.IsPartial(plan.JSON) && (inPlan || plan.JSON.Complete != nil) {
			return fmt.Sprintf("it lacks %s, which the code makes", instances[missing])
		}
	}
	return ""
}

// differentValue finds an edit to a local or within an expression, which a plan does not repeat.
// A provider on the legacy SDK may plan another value than the code's, so there it is only a doubt.
func differentValue(e *evidence.Stack, evaluator *config.Evaluator, plan *drift.Plan, planned *planjson.Configuration) (difference, doubt string) {
	shapes := value.NewShapes(e.Schemas)
	for _, change := range plan.JSON.ResourceChanges {
		instance, _ := addr.ParseInstance(change.Address) // checked when the plan was read
		block, after := e.Code.Resource(instance.Resource()), change.Change.After
		if block == nil || after == nil || instance.Mode != addr.Managed || change.DeposedKey != "" {
			continue
		}
		shape := shapes.Of(change.ProviderName, addr.Managed, instance.Type)
		for _, name := range block.Arguments() {
			path := addr.Path{value.Member(name)}
			if planned.IsConstant(block.Address, name) || block.IgnoresAny(name) || value.FlaggedWithin(change.Change.AfterUnknown, path) {
				continue
			}
			coded := evaluator.ValueLike(instance, path, value.Get(after, path))
			if coded.Status != config.Known || !contradicts(coded.JSON, value.Get(after, path), shape.At(path)) {
				continue
			}
			words := fmt.Sprintf("it gives %s another %s than the code does at %s", instance, name, block.ArgumentPos(name))
			if !shape.LegacySDK() || strings.HasPrefix(change.ProviderName, "terraform.io/builtin/") {
				return words, ""
			}
			doubt = cmp.Or(doubt, words)
		}
	}
	return "", doubt
}

// digest matches what some providers keep in place of a long text.
var digest = regexp.MustCompile(`^(?:[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64})$`)

// contradicts leaves out documents, blocks, and what looks like the same value in another spelling.
func contradicts(coded, planned any, shape *value.Shape) bool {
	for _, delta := range (value.Differ{}).Diff(addr.Path{{Attr: "value"}}, value.Overlay(coded, planned, shape), planned, shape) {
		asked, isScalar := value.Text(delta.Before)
		got, _ := value.Text(delta.After)
		_, isDocument := value.Document(got)
		asked, got = strings.ToLower(strings.TrimSpace(asked)), strings.ToLower(strings.TrimSpace(got))
		_, isText := delta.After.(string)
		isAlias := isText && (strings.HasSuffix(got, "/"+asked) || strings.HasSuffix(got, ":"+asked) || strings.HasSuffix(asked, "/"+got) || strings.HasPrefix(got, asked+"."))
		if delta.Meaning == value.Changed && isScalar && !value.IsZero(delta.After) && asked != got && !isDocument && !isAlias && !digest.MatchString(got) {
			return true
		}
	}
	return false
}
