package document

import (
	"encoding/json"
	"regexp"
	"strings"
)

const (
	name         = `([A-Za-z_][\w./-]*)`
	quotedString = `"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`
)

var (
	// assignment is a name and its value anywhere in a line. A colon needs a space
	// or a quote beside it, as it also joins the parts of an ARN.
	assignment = regexp.MustCompile(name + `(?:["']?\]?[ \t]*(?:=>|:=|=)[ \t]*|["']?:[ \t]+|["']:)` +
		`((?:` + quotedString + `|\\.)(?:` + quotedString + `|\\.|\w)*|\{[^{}\s]*\}|[^\s"',;&=][^\s"',;&]*)`)
	// setting is a line of an env, INI or properties file, whose value needs no quotes.
	setting = regexp.MustCompile(`^\s*(?:export\s+)?` + name + `[ \t]*=[ \t]*([^\s"'].*?)\s*$`)
	// word is one as the shell splits them. A quote that is never closed is a letter.
	word      = regexp.MustCompile(`(?:` + quotedString + `|\\.|\S)+`)
	wordPart  = regexp.MustCompile(quotedString + `|\\.`)
	escape    = regexp.MustCompile(`\\["\\$` + "`" + `]`)
	heredoc   = regexp.MustCompile(`<<[-~]?[ \t]*["']?(\w+)`)
	jsonStart = regexp.MustCompile(`\{\s*"|\[\s*["{]`)
)

// readScript reads what is made of assignments and commands: shell and other
// scripts, env, INI and properties files, and connection strings.
func readScript(text string) []any {
	var assigned, settings members
	documents := append(heredocs(text), embeddedJSON(text)...)
	for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text)) {
		if strings.ContainsAny(line, "=:") {
			matches := assignment.FindAllStringSubmatch(line, -1)
			for _, match := range matches {
				assigned.add(match[1], scalar(unquote(match[2])))
			}
			// With a second assignment, the line is a command or a connection string.
			if match := setting.FindStringSubmatch(line); match != nil && len(matches) <= 1 {
				settings.add(match[1], scalar(match[2]))
			}
		}
		if words := split(line); len(words) > 1 || len(words) == 1 && words[0] != text {
			documents = append(documents, words)
			documents = append(documents, shortFlags(words).list()...)
		}
	}
	return append(append(documents, assigned.list()...), settings.list()...)
}

func split(line string) (words Words) {
	parts := strings.Fields(line)
	if strings.ContainsAny(line, `"'\`) {
		parts = word.FindAllString(line, -1)
	}
	for _, part := range parts {
		words = append(words, unquote(part))
	}
	return words
}

func unquote(word string) string {
	if !strings.ContainsAny(word, `"'\`) {
		return word
	}
	return wordPart.ReplaceAllStringFunc(word, func(part string) string {
		switch part[0] {
		case '\\':
			return part[1:]
		case '"':
			part = escape.ReplaceAllStringFunc(part, func(escaped string) string { return escaped[1:] })
		}
		return part[1 : len(part)-1]
	})
}

// passwordFlags are the flags of one letter that give a password, by the word
// that comes before them in a command.
var passwordFlags = map[string]string{
	"login": "-p", "sshpass": "-p", "mongo": "-p", "mongosh": "-p", "redis-cli": "-a", "sqlcmd": "-P",
	"mysql": "-p", "mysqladmin": "-p", "mysqldump": "-p", "mariadb": "-p",
}

// shortFlags names the passwords that a command gives without the word.
func shortFlags(words Words) (named members) {
	flag, previous := "", ""
	for _, element := range words {
		word, _ := element.(string)
		_, afterUser, hasUser := strings.Cut(word, ":")
		attached, isFlag := strings.CutPrefix(word, flag)
		switch {
		case passwordFlags[word] != "":
			flag = passwordFlags[word]
		case word == "&&" || word == "|" || word == ";":
			flag = ""
		case hasUser && (previous == "-u" || previous == "--user") && strings.Trim(afterUser, "0123456789") != "": // not uid:gid
			named.add("password", afterUser)
		case flag != "" && isFlag && attached != "":
			named.add("password", attached)
		case flag != "" && previous == flag && !strings.HasPrefix(word, "-"):
			named.add("password", word)
		}
		previous = word
	}
	return named
}

// heredocs returns the text of each as [Words], since it is no value of the script.
func heredocs(text string) (bodies []any) {
	var end string
	var body strings.Builder
	if !strings.Contains(text, "<<") {
		return nil
	}
	for line := range strings.Lines(text) {
		switch {
		case end == "":
			if match := heredoc.FindStringSubmatch(line); match != nil {
				end = match[1]
			}
		case strings.TrimSpace(line) == end:
			bodies, end = append(bodies, Words{body.String()}), ""
			body.Reset()
		default:
			body.WriteString(line)
		}
	}
	return bodies
}

// embeddedJSON finds JSON among other text, as in a command or an error.
func embeddedJSON(text string) (documents []any) {
	// Each false start may be read to the end of the text, so their number is bounded.
	for falseStarts := 0; falseStarts < 16 && strings.ContainsAny(text, "{["); {
		start := jsonStart.FindStringIndex(text)
		if start == nil {
			break
		}
		text = text[start[0]:]
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		var document any
		if decoder.Decode(&document) == nil {
			documents, text = append(documents, document), text[decoder.InputOffset():]
		} else {
			falseStarts, text = falseStarts+1, text[1:]
		}
	}
	return documents
}
