package terraform

import (
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/sys/childenv"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// bareConfig has all but the backend.
func (s *Session) bareConfig() store.Config {
	return store.Config{Workspace: s.Workspace(), Dir: s.dir, Env: s.env, Inherited: childenv.Inherited(s.env.entries())}
}

// errBlockChanged comes with the settings of the block alone, which a private init would take.
var errBlockChanged = store.NotReproducible("the backend block has changed since the last init")

// storeConfig returns the settings that Terraform would use, or an error where they are not certain.
func (s *Session) storeConfig() (store.Config, error) {
	c, code, stub := s.bareConfig(), s.opts.Backend, readStub(s.stackData)
	c.Type, c.Settings = code.Type, store.Settings{}
	maps.Copy(c.Settings, code.Block)
	switch {
	case code.Type == "cloud":
	case len(s.args.backendConfig) > 0: // as in init, they replace whatever an earlier init was given
		given, err := readBackendConfig(s.args.backendConfig)
		if err != nil {
			return c, err
		}
		maps.Copy(c.Settings, given)
	case stub.Type != code.Type || code.Block == nil:
	case stub.isOf(code.Block):
		c.Settings = stub.Config
	case !hasJust(stub.Config, code.Block):
		return c, errBlockChanged
	}
	known := code.Block != nil
	value.Leaves(map[string]any(c.Settings), func(_ addr.Path, leaf any) { known = known && leaf != config.UnknownText })
	if !known {
		return c, &store.Error{Kind: store.Unsure, Cause: "the settings of the backend cannot be worked out", Fix: "Set the variables that they use with --var or --var-file."}
	}
	return c, nil
}

// hasJust reports whether what init recorded is a block with nothing added.
func hasJust(recorded, block map[string]any) bool {
	texts := func(settings map[string]any) map[string]string {
		found := map[string]string{}
		value.Leaves(settings, func(path addr.Path, leaf any) {
			if text, isText := value.Text(leaf); isText {
				found[path.String()] = text
			}
		})
		return found
	}
	return maps.Equal(texts(recorded), texts(block))
}

// isOf reports whether the last init saw this very block, by the hash that it recorded. That is
// of the block in the backend's own types, which the recorded settings show.
func (b backendStub) isOf(block map[string]any) bool {
	for name := range block {
		if _, recorded := b.Config[name]; !recorded {
			return false
		}
	}
	return b.Hash == backendHash(b.Type, typedLike(b.Config, block, ""))
}

// typedLike gives a setting the type of the recorded one of that name. A wrong guess only makes the hash differ.
func typedLike(recorded, setting any, name string) cty.Value {
	text, isText := value.Text(setting)
	members := store.Settings{name: setting}.Object(name)
	switch recorded := recorded.(type) {
	case map[string]any:
		typed := map[string]cty.Value{}
		for member := range recorded {
			typed[member] = typedLike(recorded[member], members[member], member)
		}
		if members != nil && !strings.HasSuffix(name, "tags") {
			return cty.ObjectVal(typed)
		} else if members != nil && len(typed) > 0 && cty.CanMapVal(typed) {
			return cty.MapVal(typed)
		}
	case []any:
		var elements []cty.Value
		for _, element := range (store.Settings{name: setting}).Texts(name) {
			elements = append(elements, cty.StringVal(element))
		}
		if elements != nil {
			return cty.SetVal(elements)
		}
	default:
		kind := cty.String
		if _, isBool := recorded.(bool); isBool {
			kind = cty.Bool
		} else if _, isString := recorded.(string); !isString && recorded != nil {
			kind = cty.Number
		}
		if typed, err := convert.Convert(cty.StringVal(text), kind); isText && err == nil {
			return typed
		}
	}
	return cty.NullVal(cty.String)
}
