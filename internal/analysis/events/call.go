package events

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// call is one that names a wanted object, taken apart.
type call struct {
	*evidence.Call
	// action starts with its verb, in every cloud.
	action     words
	parameters []parameter
	// hasRequest is false where the log has left the parameters out.
	hasRequest bool
	// texts holds all the values in lower case, and keys the words of every key.
	texts map[string]bool
	keys  map[string]words
}

// parameter is a string, a number or a boolean in a request.
type parameter struct {
	// keys lead to it, with no indexes.
	keys []string
	text string
	// isQuoted is set where it lies in a JSON document that the request has as a string.
	isQuoted bool
}

func (p parameter) key() string {
	if len(p.keys) == 0 {
		return ""
	}
	return p.keys[len(p.keys)-1]
}

// apiVersion matches what Lambda and CloudFront add to the names of their calls.
var apiVersion = regexp.MustCompile(`20\d\d_?\d\d_?\d\d(?:v\d)?$`)

func newCall(recorded *evidence.Call) *call {
	c := &call{Call: recorded, texts: map[string]bool{}, keys: map[string]words{}}
	request, _ := value.Decode(recorded.Request) // a request that was cut off still touches the object
	c.addParameters(request, nil, false)
	c.hasRequest = len(c.parameters) > 0
	switch recorded.Cloud {
	case evidence.GCP:
		c.action = wordsOf(c.Action[strings.LastIndexByte(c.Action, '.')+1:])
	case evidence.Azure:
		noun, verb := path.Split(c.Action)
		c.action = slices.Concat(wordsOf(verb), wordsOf(path.Base(noun)))
		c.texts[strings.ToLower(path.Base(c.Resources[0]))] = true
	default:
		c.action = wordsOf(apiVersion.ReplaceAllString(c.Action, ""))
	}
	return c
}

func (c *call) addParameters(v any, keys []string, isQuoted bool) {
	switch v := v.(type) {
	case nil:
	case map[string]any:
		// Tags and attributes often come as pairs, which count as a member of that name too.
		name, paired := pairOf(v)
		if name != "" {
			c.addParameters(paired, c.descend(c.descend(keys, "value"), name), true)
		}
		for key, member := range v {
			c.addParameters(member, c.descend(keys, key), isQuoted)
		}
	case []any:
		for _, element := range v {
			c.addParameters(element, keys, isQuoted)
		}
	case json.Number: // CloudTrail writes 80.0 where an API takes a fraction, and Terraform 80
		c.addParameters(strings.TrimSuffix(v.String(), ".0"), keys, isQuoted)
	default:
		text, _ := value.Text(v)
		c.parameters = append(c.parameters, parameter{keys, text, isQuoted})
		c.texts[strings.ToLower(trimAWS(text))] = true
		if document, isDocument := value.Document(v); isDocument {
			c.addParameters(document, keys, true)
		}
	}
}

func (c *call) descend(keys []string, key string) []string {
	if _, isKnown := c.keys[key]; !isKnown {
		c.keys[key] = wordsOf(key).withoutFillers()
	}
	return append(slices.Clip(keys), key)
}

// pairOf returns the two sides of an object such as {"key": "Owner", "value": "me"}.
func pairOf(object map[string]any) (name string, paired any) {
	for _, keys := range [][2]string{{"key", "value"}, {"Key", "Value"}, {"tagKey", "tagValue"}, {"name", "value"}, {"attributeName", "attributeValue"}} {
		name, _ = object[keys[0]].(string)
		if _, isScalar := value.Text(object[keys[1]]); name != "" && isScalar {
			return name, object[keys[1]]
		}
	}
	return "", nil
}

// nameOf returns the words of the nearest key that says what a parameter is, as in enableDnsHostnames.value.
func (c *call) nameOf(p parameter) words {
	for i, key := range slices.Backward(p.keys) {
		if len(c.keys[key]) > 0 && (i == 0 || !strings.EqualFold(key, "value")) {
			return c.keys[key]
		}
	}
	return nil
}

func (c *call) carries(text string) bool { return c.texts[strings.ToLower(trimAWS(text))] }

func (c *call) carriesAll(texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !c.carries(text) })
}

func (c *call) hasVerb(verbs ...string) bool {
	return len(c.action) > 0 && slices.Contains(verbs, c.action[0])
}

func (c *call) isRemoval() bool {
	return c.hasVerb("delete", "remove", "revoke", "detach", "disassociate", "deregister", "untag", "disable", "stop")
}

func (c *call) isTagging() bool {
	return slices.ContainsFunc(c.action, func(word string) bool { return word == "tag" || word == "untag" || word == "tagging" })
}
