package terraform

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/internal/tf/input"
)

// schemas is the output of providers schema -json, split by provider.
type schemas struct {
	FormatVersion string                     `json:"format_version"`
	Providers     map[string]json.RawMessage `json:"provider_schemas"`
}

// readSchemas keeps the resources and data sources of some types, or for nil everything.
func readSchemas(path string, types map[string]bool) (schemas, error) {
	file, err := os.Open(path)
	if err != nil {
		return schemas{}, err
	}
	defer file.Close()
	read, decoder := schemas{Providers: map[string]json.RawMessage{}}, input.NewDecoder(file)
	for name := range decoder.Members() {
		switch string(name) {
		case "format_version":
			read.FormatVersion = string(decoder.Text())
		case "provider_schemas":
			for name := range decoder.Members() {
				address := string(name) // before the decoder goes on
				read.Providers[address] = onlyTypes(decoder.Raw(), types)
			}
		default:
			decoder.Skip()
		}
	}
	if decoder.End(); decoder.Err() != nil {
		return schemas{}, decoder.Err()
	}
	return read, nil
}

func onlyTypes(provider []byte, types map[string]bool) json.RawMessage {
	if types == nil {
		return bytes.Clone(provider)
	}
	kept := map[string]json.RawMessage{}
	for name, member := range rawjson.Members(provider) {
		if kind := string(name); kind == "resource_schemas" || kind == "data_source_schemas" {
			kept[kind] = rawjson.Pick(member, func(name string) bool { return types[name] })
		}
	}
	text, _ := json.Marshal(kept) // the decoder has checked the parts
	return text
}
