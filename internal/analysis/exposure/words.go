package exposure

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Exposure is all that one change leaves open.
type Exposure []opening

// Digests identify its parts.
func (e Exposure) Digests() (digests []string) {
	for _, o := range e {
		digests = append(digests, o.digest())
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}

// Quotes names the object's attributes that its exact words are taken from.
func (e Exposure) Quotes() (names []string) {
	for _, o := range e {
		names = append(names, o.quotes...)
	}
	return names
}

// Remedy says what it takes to end the exposure, such as "close it".
func (e Exposure) Remedy() string {
	isOther := func(o opening) bool { return o.kind != e[0].kind }
	switch k := e[0].kind; {
	case slices.ContainsFunc(e, isOther):
		return "undo that"
	case k == openRange:
		return "close it"
	case k == publicAccess:
		return "turn it off"
	case k == publicBlock:
		return "block it again"
	case k.isSwitch():
		return "turn it back on"
	default:
		return "take that back"
	}
}

var phrases = map[kind]string{
	openRange:     "it is open to the internet",
	anyAction:     "a wildcard action is allowed",
	anyPrincipal:  "any principal is allowed in",
	publicGrant:   "access is granted to the public",
	publicAccess:  "public access is turned on",
	publicBlock:   "public access is no longer blocked",
	encryption:    "encryption is turned off",
	logging:       "logging is turned off",
	deletionGuard: "deletion protection is turned off",
	finalSnapshot: "the final snapshot is turned off",
}

// Words says what is exposed. Only exact words name ports and services.
func (e Exposure) Words(exact bool) string {
	var parts []string
	for _, o := range e {
		phrase := phrases[o.kind]
		switch {
		case exact && o.kind == openRange:
			phrase = e.describeRanges()
		case exact && o.kind == anyAction:
			phrase = e.describeActions()
		}
		if !slices.Contains(parts, phrase) {
			parts = append(parts, phrase)
		}
	}
	return strings.Join(parts, " and ")
}

// mostNamed is how many ports or services a sentence lists.
const mostNamed = 4

func (e Exposure) describeRanges() string {
	var ports []string
	over, onlyICMP := " over IPv6", true
	ranges := slices.DeleteFunc(slices.Clone(e), func(o opening) bool { return o.kind != openRange })
	slices.SortStableFunc(ranges, func(a, b opening) int { return a.traffic.from - b.traffic.from })
	for _, o := range ranges {
		if !o.ipv6 {
			over = ""
		}
		onlyICMP = onlyICMP && o.traffic.protocol == icmpProtocol
		if span := o.traffic.ports(); span != "" && !slices.Contains(ports, span) {
			ports = append(ports, span)
		}
	}
	subject := "ports " + enumerate(ports) + " are"
	switch {
	case onlyICMP:
		subject = "ICMP is"
	case len(ports) == 0:
		subject = "it is"
	case slices.Contains(ports, fmt.Sprint("0-", lastPort)):
		subject = "every port is"
	case len(ports) == 1 && !strings.Contains(ports[0], "-"):
		subject = "port " + ports[0] + " is"
	}
	return subject + " open to the internet" + over
}

// ports returns a port or a span of them, or "" for a protocol that has none.
func (t traffic) ports() string {
	switch {
	case !isOneOf(t.protocol, anyProtocol, "tcp", "udp"):
		return ""
	case t.from == t.to:
		return fmt.Sprint(t.from)
	default:
		return fmt.Sprint(t.from, "-", t.to)
	}
}

var serviceWildcard = regexp.MustCompile(`^([a-z0-9-]{1,32}):\*$`)

func (e Exposure) describeActions() string {
	var services []string
	for _, o := range e {
		switch match := serviceWildcard.FindStringSubmatch(o.action); {
		case o.kind != anyAction:
		case o.action == "*":
			return "every action is allowed"
		case o.action == allButSome:
			return "all but the listed actions are allowed"
		case match != nil && !slices.Contains(services, match[1]):
			services = append(services, match[1])
		}
	}
	if len(services) == 0 {
		return phrases[anyAction]
	}
	return "every action of " + enumerate(services) + " is allowed"
}

func enumerate(names []string) string {
	if len(names) < 2 || len(names) > mostNamed {
		return report.List(names, mostNamed)
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
