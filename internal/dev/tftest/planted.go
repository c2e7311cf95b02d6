package tftest

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strings"
)

// Planter hides fake secrets in random documents and encodings.
type Planter struct {
	*rand.Rand
	// Tells holds a piece of each encoded text, in which CANARY no longer shows.
	Tells []string
}

// NewPlanter plants the same for the same seed.
func NewPlanter(seed uint64) *Planter { return &Planter{Rand: rand.New(rand.NewPCG(seed, 0))} }

func pick[T any](p *Planter, choices ...T) T { return choices[p.IntN(len(choices))] }

// Secret returns a new one, which may have characters that need escaping.
func (p *Planter) Secret() string {
	return fmt.Sprintf("CANARY%sq%06x%sZ9", pick(p, "", "-", "_"), p.Uint32()>>8, pick(p, "", "", "&", "/+", "<", `"`, "'", "$", "#", "%", ";", "é", "@"))
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text) // no string fails
	return string(quoted)
}

func quoteShell(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func quoteYAML(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Document gives a value a name in a random language.
func (p *Planter) Document(name, value string) string {
	flag := "--" + strings.ToLower(strings.ReplaceAll(name, "_", "-"))
	return pick(p,
		fmt.Sprintf(`{"replicas":2,"app":{%q:%s}}`, name, quoteJSON(value)),
		fmt.Sprintf(`[{"%s":"config/%s","value":%s}]`, pick(p, "name", "key", "path"), name, quoteJSON(value)),
		fmt.Sprintf(`{"command":["app",%q,%s]}`, flag, quoteJSON(value)),
		fmt.Sprintf("replicas: 2\napp:\n  %s: %s\n", name, pick(p, quoteYAML(value), quoteJSON(value), "|\n    "+value)),
		fmt.Sprintf("env:\n  - name: %s\n    value: %s\n", name, quoteYAML(value)),
		fmt.Sprintf("args:\n- %s\n- %s\n", flag, quoteYAML(value)),
		fmt.Sprintf("<config><%s>%s</%[1]s></config>", name, html.EscapeString(value)),
		fmt.Sprintf(`<settings><add key=%q value="%s"/></settings>`, name, html.EscapeString(value)),
		fmt.Sprintf("<property>\n <name>%s</name>\n <value><![CDATA[%s]]></value>\n</property>", name, value),
		fmt.Sprintf("LEVEL=info\r\n%s=%s\r\n", name, value),
		fmt.Sprintf("[app]\n%s = %s\n", name, value),
		fmt.Sprintf("#!/bin/sh\nexport %s=%s\nrun\n", name, quoteShell(value)),
		fmt.Sprintf("app serve %s%s%s --verbose", flag, pick(p, " ", "=", " \\\n  "), quoteShell(value)),
		fmt.Sprintf("Server=db;%s=%s;Encrypt=true", name, quoteShell(value)),
		fmt.Sprintf("https://example.com/hook?a=1&%s=%s", name, url.QueryEscape(value)),
	)
}

// Named returns a document that has a new secret where only its place tells.
func (p *Planter) Named() string {
	secret := p.Secret()
	if p.IntN(4) > 0 {
		return p.Document(pick(p, "password", "DB_PASSWORD", "apiKey", "client_secret", "AuthToken"), secret)
	}
	return pick(p,
		"apiVersion: v1\nkind: Secret\nstringData:\n  relay: "+quoteYAML(secret)+"\n",
		"postgres://"+url.UserPassword("app", secret).String()+"@db:5432/shop",
		"app:"+secret+"@tcp(db:3306)/shop",
		"docker login -u app -p "+quoteShell(secret),
	)
}

// Wrapped puts a text in up to three encodings and other documents.
func (p *Planter) Wrapped(text string) string {
	for range p.IntN(4) {
		switch p.IntN(8) {
		case 0:
			text = p.tell(pick(p, base64.StdEncoding, base64.RawURLEncoding).EncodeToString([]byte(text)))
		case 1:
			var zipped bytes.Buffer
			zipper := gzip.NewWriter(&zipped)
			_, _ = zipper.Write([]byte(text)) // a buffer takes all
			zipper.Close()
			text = p.tell(base64.StdEncoding.EncodeToString(zipped.Bytes()))
		case 2:
			text = "echo " + p.tell(base64.StdEncoding.EncodeToString([]byte(text))) + " | base64 -d >/etc/app"
		case 3:
			text = `{"files":[{"content":` + quoteJSON(text) + `}]}`
		case 4:
			text = "write_files:\n- content: |\n    " + strings.ReplaceAll(text, "\n", "\n    ") + "\n"
		case 5:
			text = fmt.Sprintf("#!/bin/sh\ncat >/etc/app <<'END%d'\n%s\nEND%[1]d\n", p.IntN(1000), text)
		case 6:
			text = "<file>" + html.EscapeString(text) + "</file>"
		case 7:
			text = "https://example.com/start?with=" + url.QueryEscape(text)
		}
	}
	return text
}

func (p *Planter) tell(encoded string) string {
	p.Tells = append(p.Tells, encoded[max(0, len(encoded)/2-10):][:20])
	return encoded
}
