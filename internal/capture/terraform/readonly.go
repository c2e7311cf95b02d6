package terraform

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
)

// readOnlySettings returns the settings without which a backend writes while it is
// read, whatever -lock says.
func (s *Session) readOnlySettings(backend string) map[string]bool {
	switch {
	case backend == "pg": // would create a missing schema, table or index, which a read-only role may not
		return map[string]bool{"skip_schema_creation": true, "skip_table_creation": true, "skip_index_creation": true}
	case backend == "consul" && !s.opts.Lock: // locks a workspace in order to open it
		return map[string]bool{"lock": false}
	default:
		return nil
	}
}

// readOnlyConfig returns the read-only settings as -backend-config, for an init that has no stub.
func (s *Session) readOnlyConfig() (config []string) {
	settings := s.readOnlySettings(s.opts.Backend.Type)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		config = append(config, name+"="+strconv.FormatBool(settings[name]))
	}
	return config
}

// copyStub copies the stack's backend stub, with the read-only settings added. Terraform
// cannot tell them from the -backend-config of an earlier init.
func (s *Session) copyStub(data string) error {
	stub := readStub(s.stackData)
	settings := s.readOnlySettings(stub.Type)
	if settings == nil || stub.Config == nil {
		return copyIfPresent(s.stackData, data, stateFile)
	}
	for name, on := range settings {
		stub.Config[name] = on
	}
	file, err := readJSON[map[string]any](filepath.Join(s.stackData, stateFile))
	if err != nil {
		return err
	}
	file["backend"] = stub
	return writeJSON(filepath.Join(data, stateFile), file)
}
