package limit

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

type lexer func(source []byte, name string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// survey counts the words and signs of source, and those that can open a level. Both may be too high.
func survey(source []byte) (pieces, openers int) {
	inWord := false
	for _, b := range source {
		isLetter := b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9' || b == '_'
		switch {
		case isLetter && inWord, b == ' ':
		case !isLetter && strings.IndexByte(`([{"<>=!?+-*/%&|`, b) >= 0:
			pieces, openers = pieces+1, openers+1
		default:
			pieces++
		}
		inWord = isLetter
	}
	return pieces, openers
}

// CheckText returns the limit on size that a text is past, in any syntax.
func CheckText(source []byte) error {
	if passed, _ := checkSize(source); passed != "" {
		return passed
	}
	return nil
}

// checkSize also reports whether source has enough signs to be nested too deeply.
func checkSize(source []byte) (passed Error, mayNest bool) {
	if len(source) > FileSize {
		return ErrFileSize, false
	}
	pieces, openers := survey(source)
	if pieces > mostPieces {
		return errPieces, false
	}
	return "", openers >= Depth
}

// checkNative needs to know whether the end of a line ends an expression at the top of the source.
func checkNative(lex lexer, source []byte, name string, start hcl.Pos, byLine bool) hcl.Diagnostics {
	if passed, mayNest := checkSize(source); passed != "" {
		return refuse(passed, name, 1)
	} else if !mayNest {
		return nil
	}
	tokens, _ := lex(source, name, start) // the parser reports the same errors
	open := levels{{byLine: byLine}}
	for i, token := range tokens {
		open = open.after(token, tokens[i+1:])
		if len(open)-1+open[len(open)-1].height() > Depth {
			return refuse(ErrDepth, name, token.Range.Start.Line)
		}
	}
	return nil
}

// level is a bracket, a string or the like that is open.
type level struct {
	closer hclsyntax.TokenType
	byLine bool
	// chain counts the operators of the current expression, each of which may hold all
	// before it, and inner is the height of the highest bracket among them.
	chain, inner int
	// highest is the height of the expressions that have ended.
	highest int
}

func (l *level) height() int { return max(l.highest, l.chain+l.inner) }

type levels []level

var closers = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace: hclsyntax.TokenCBrace, hclsyntax.TokenOBrack: hclsyntax.TokenCBrack, hclsyntax.TokenOParen: hclsyntax.TokenCParen,
	hclsyntax.TokenOQuote: hclsyntax.TokenCQuote, hclsyntax.TokenOHeredoc: hclsyntax.TokenCHeredoc,
	hclsyntax.TokenTemplateInterp: hclsyntax.TokenTemplateSeqEnd, hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

// after returns the levels that are open after a token.
func (open levels) after(token hclsyntax.Token, rest hclsyntax.Tokens) levels {
	top := &open[len(open)-1]
	switch token.Type {
	case top.closer:
		outer := &open[len(open)-2]
		outer.inner = max(outer.inner, top.height()+1)
		if token.Type == hclsyntax.TokenCBrack && continuesChain(next(rest)) {
			outer.chain++ // the next step holds this index
		}
		return open[:len(open)-1]
	case hclsyntax.TokenComma:
		top.highest, top.chain, top.inner = top.height(), 0, 0
	case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		if top.byLine && bytes.HasSuffix(token.Bytes, []byte("\n")) {
			top.highest, top.chain, top.inner = top.height(), 0, 0
		}
	case hclsyntax.TokenTemplateControl:
		switch string(next(rest).Bytes) {
		case "if", "for":
			top.chain++
		case "endif", "endfor":
			top.highest, top.chain = top.height(), max(top.chain-1, 0)
		}
		return append(open, level{closer: closers[token.Type]})
	case hclsyntax.TokenOBrace:
		return append(open, level{closer: closers[token.Type], byLine: string(next(rest).Bytes) != "for"})
	case hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc, hclsyntax.TokenTemplateInterp:
		return append(open, level{closer: closers[token.Type]})
	case hclsyntax.TokenPlus, hclsyntax.TokenMinus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
		hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual,
		hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
		top.chain++
	default:
	}
	return open
}

func continuesChain(token hclsyntax.Token) bool {
	return token.Type == hclsyntax.TokenOBrack || token.Type == hclsyntax.TokenDot
}

// next returns the first token that means something.
func next(tokens hclsyntax.Tokens) hclsyntax.Token {
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment {
			return token
		}
	}
	return hclsyntax.Token{}
}

// checkJSON looks into the strings too, as each is a template.
func checkJSON(source []byte, name string) hcl.Diagnostics {
	if passed, _ := checkSize(source); passed != "" {
		return refuse(passed, name, 1)
	}
	at := tooDeepAt(source, func(quoted []byte) bool {
		if len(quoted) < Depth {
			return false
		}
		text, _ := jsontext.AppendUnquote(nil, quoted) // the parser reports the same errors
		return checkNative(hclsyntax.LexTemplate, text, name, hcl.InitialPos, false) != nil
	})
	if at >= 0 {
		return refuse(ErrDepth, name, 1+bytes.Count(source[:at], []byte("\n")))
	}
	return nil
}

// MayNestTooDeep is the check for HCL 1, which has no operators and is never large. It goes by the number of brackets alone.
func MayNestTooDeep(source []byte) bool {
	const mostBrackets = 10_000
	return bytes.Count(source, []byte("["))+bytes.Count(source, []byte("{")) > mostBrackets
}

// JSONTooDeep reports whether a text is nested deeper than [Depth], whether or not it is valid JSON.
func JSONTooDeep(text []byte) bool { return tooDeepAt(text, func([]byte) bool { return false }) >= 0 }

// tooDeepAt returns an offset, or -1. It goes on past errors of syntax, as HCL's parser does.
func tooDeepAt(source []byte, isTooDeep func(quoted []byte) bool) int {
	depth := 0
	for i := 0; i < len(source); i++ {
		switch start := i; source[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		case '"':
			for i++; i < len(source) && source[i] != '"' && source[i] >= ' '; i++ {
				if source[i] == '\\' {
					i++
				}
			}
			if isTooDeep(source[start:min(i+1, len(source))]) {
				return start
			}
		}
		if depth > Depth {
			return i
		}
	}
	return -1
}
