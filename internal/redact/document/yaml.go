package document

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// readYAML returns the documents of a stream, and its comments as [Words].
// Almost any text is a YAML scalar, so only mappings and sequences count.
func readYAML(text string) (documents []any, ok bool) {
	if !strings.Contains(text, ": ") && !strings.Contains(text, ":\n") && !strings.Contains(text, ":\r\n") && !strings.HasPrefix(text, "- ") {
		return nil, false
	}
	var reader yamlReader
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var node yaml.Node
		if err := decoder.Decode(&node); err != nil {
			return append(documents, reader.comments), errors.Is(err, io.EOF) && documents != nil && !reader.doubtful
		}
		document := reader.value(&node)
		if _, isText := document.(string); isText {
			return nil, false
		}
		if document != nil {
			documents = append(documents, document)
		}
	}
}

type yamlReader struct {
	comments Words
	// doubtful is set by a key that is more likely part of a script or a sentence.
	doubtful bool
}

func (r *yamlReader) value(node *yaml.Node) any {
	for _, comment := range []string{node.HeadComment, node.LineComment, node.FootComment} {
		if comment != "" {
			r.comments = append(r.comments, comment)
		}
	}
	switch node.Kind {
	case yaml.DocumentNode:
		return r.value(node.Content[0])
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, element := range node.Content {
			list[i] = r.value(element)
		}
		return list
	case yaml.MappingNode:
		var object members
		for i := 0; i+1 < len(node.Content); i += 2 {
			key := node.Content[i]
			r.value(key)
			r.doubtful = r.doubtful || key.Kind != yaml.ScalarNode || key.Style == 0 && strings.ContainsAny(key.Value, " =@")
			object.add(key.Value, r.value(node.Content[i+1]))
		}
		return object.value()
	case yaml.AliasNode:
		// A collection is read where its anchor is. Expanding it here could take for ever.
		return scalar(node.Alias.Value)
	default:
		if node.Tag == "!!null" {
			return nil
		}
		// A password that starts with ! or & is taken for a tag or an anchor.
		r.doubtful = r.doubtful || node.Value == ""
		return scalar(node.Value)
	}
}
