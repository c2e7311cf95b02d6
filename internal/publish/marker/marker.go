// Package marker keeps what tfstrata must know of one of its posts in a line of the
// post itself, which no page shows. So publishing needs no memory between runs.
package marker

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// formatVersion is that of the line's data. Every later release reads it.
const formatVersion = "1"

// Marker is the first line of a post. Its data is encoded, so that no name in it can end the
// HTML comment or be taken for a mention.
type Marker struct {
	// ID says what the post is about. It is the same in every version.
	ID            string
	version, data string
}

var line = regexp.MustCompile(`(?m)^<!-- tfstrata ([0-9a-f]+) v(\d+) (\S*) -->[ \r]*$`)

// Line returns the marker for a post, with its line end. data must be fit for JSON.
func Line[Data any](id string, data Data) string {
	encoded, _ := json.Marshal(data) // it is fit
	return fmt.Sprintf("<!-- tfstrata %s v%s %s -->\n", id, formatVersion, base64.StdEncoding.EncodeToString(encoded))
}

// Cut returns a post's marker and the text below it. A person may have written above
// the marker, but one that is quoted, or follows the start of a code block, is none.
func Cut(body string) (m Marker, below string, found bool) {
	at := line.FindStringSubmatchIndex(body)
	if at == nil || strings.Contains(body[:at[0]], "```") || strings.Contains(body[:at[0]], "~~~") {
		return Marker{}, "", false
	}
	return Marker{body[at[2]:at[3]], body[at[4]:at[5]], body[at[6]:at[7]]}, strings.TrimSpace(body[at[1]:]), true
}

// Decode reads the marker's data.
func Decode[Data any](m Marker) (data Data, err error) {
	if m.version != formatVersion {
		return data, errors.New("a later release wrote it: upgrade tfstrata")
	}
	decoded, err := base64.StdEncoding.DecodeString(m.data)
	if err != nil || json.Unmarshal(decoded, &data) != nil {
		return data, errors.New("its hidden first line is damaged: delete that line, and close it")
	}
	return data, nil
}

// Digest returns some hexadecimal digits that stand for a list of texts.
func Digest(digits int, texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:])[:digits]
}
