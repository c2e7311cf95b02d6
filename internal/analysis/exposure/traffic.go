package exposure

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	lastPort     = 65535
	anyProtocol  = "all"
	icmpProtocol = "icmp"
)

// traffic is a span of ports. It is zero where a rule does not say what it applies to.
type traffic struct {
	protocol string
	from, to int
}

// These are the names under which a rule gives its protocol, its ports, or blocks that have both.
var (
	protocolNames = []string{"protocol", "ip_protocol"}
	fromNames     = []string{"from_port", "port_range_min"}
	toNames       = []string{"to_port", "port_range_max"}
	portNames     = []string{"port", "ports", "port_range", "destination_port_range", "destination_port_ranges", "allow", "layer4_configs"}
	trafficNames  = slices.Concat(protocolNames, fromNames, toNames, portNames)
)

var protocolsByNumber = map[string]string{
	"-1": anyProtocol, "*": anyProtocol, "any": anyProtocol, "6": "tcp", "17": "udp", "1": icmpProtocol, "58": icmpProtocol, "icmpv6": icmpProtocol,
}

// trafficOf returns what a rule applies to, or nil if it does not say.
func trafficOf(rule map[string]any) (all []traffic) {
	written := firstText(rule, protocolNames...)
	protocol := cmp.Or(protocolsByNumber[written], written)
	whole := []traffic{{protocol, 0, lastPort}}
	if written == "-1" || !isOneOf(protocol, "", anyProtocol, "tcp", "udp") {
		return whole // any numbers beside these are not ports
	}
	var spans []string
	if from := firstText(rule, fromNames...); from != "" {
		spans = append(spans, from+"-"+cmp.Or(firstText(rule, toNames...), from))
	}
	for _, name := range portNames {
		spans = append(spans, texts(rule[name])...)
		for _, element := range elements(rule[name]) {
			if block, isBlock := element.(map[string]any); isBlock {
				all = append(all, trafficOf(block)...)
			}
		}
	}
	for _, span := range spans {
		if from, to, ok := parseSpan(span); ok {
			all = append(all, traffic{cmp.Or(protocol, "tcp"), from, to})
		}
	}
	if len(all)+len(spans) == 0 && protocol != "" {
		return whole
	}
	return all
}

func parseSpan(span string) (from, to int, ok bool) {
	if isOneOf(span, "*", "all", "any", "0-0", "1-65535") {
		return 0, lastPort, true
	}
	first, last, _ := strings.Cut(span, "-")
	from, fromErr := strconv.Atoi(first)
	to, toErr := strconv.Atoi(cmp.Or(last, first))
	return from, to, fromErr == nil && toErr == nil && from <= to
}

// liesIn reports whether other spans, taken together, hold all of one.
func (t traffic) liesIn(others []traffic) bool {
	next := t.from
	for _, other := range slices.SortedFunc(slices.Values(others), func(a, b traffic) int { return a.from - b.from }) {
		if (other.protocol == t.protocol || other.protocol == anyProtocol) && other.from <= next {
			next = max(next, other.to+1)
		}
	}
	return next > t.to
}
