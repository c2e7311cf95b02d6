package exposure

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// addRange adds what a rule lets in from the whole internet.
func (v *view) addRange(n node, text string) {
	ipv4, ipv6 := n.wholeInternet(text)
	if !ipv4 && !ipv6 || !n.admits() {
		return
	}
	all, quotes := n.traffic()
	for _, t := range all {
		o := opening{kind: openRange, traffic: t, quotes: quotes}
		if t == (traffic{}) {
			o.scope = strings.Join(n.names, ".")
		}
		if ipv4 {
			v.openings = append(v.openings, o)
		}
		if ipv6 {
			o.ipv6 = true
			v.openings = append(v.openings, o)
		}
	}
}

// wholeInternet reports for each version of IP whether a value stands for any address.
func (n node) wholeInternet(text string) (ipv4, ipv6 bool) {
	prefix, err := netip.ParsePrefix(text)
	switch {
	case err == nil: // two halves are a common way round a ban on /0
		return prefix.Bits() <= 1 && prefix.Addr().Is4(), prefix.Bits() <= 1 && prefix.Addr().Is6()
	case isOneOf(strings.ToLower(text), "*", "internet", "any"):
		name := wordsOf(n.name())
		isSource := name.has("source", "src") && name.has("prefix", "prefixes", "ip")
		return isSource, isSource
	default: // 0.0.0.0 alone means Azure's own services
		return text == "255.255.255.255" && wordsOf(n.name()).has("end") && firstText(n.holder(), "start_ip_address", "start_ip") == "0.0.0.0", false
	}
}

// admits reports whether a range is known to be the source of traffic that a rule allows.
func (n node) admits() bool {
	all, direction := n.allWords(), n.setting("direction", "type")
	action := n.setting("action", "rule_action", "policy")
	_, isDocument := value.Document(action)
	switch {
	case n.inDocument, n.refuses(), wordsOf(n.name()).has("name", "id"),
		all.has("egress", "outbound", "route", "routes", "router", "nat", "mirror", "collection", "insight", "insights", "metering"),
		n.pathWords().has("destination", "destinations", "dest", "dst", "target", "to"),
		isOneOf(direction, "egress", "outbound", "out"), n.setting("egress") == "true",
		action != "" && !isDocument && !isOneOf(action, "allow", "accept", "permit"),
		slices.ContainsFunc(n.enclosing, func(rule map[string]any) bool { return !value.IsEmpty(rule["deny"]) }):
		return false
	default:
		return isOneOf(direction, "ingress", "inbound", "in") || n.setting("egress") == "false" || all.has("ingress", "inbound", "firewall") ||
			n.pathWords().has("source", "src", "allow", "allowed", "allowlist", "whitelist", "authorized", "access", "restriction", "acls") ||
			n.name() == "ip_rules"
	}
}

// traffic returns what the nearest rule around a range applies to, and the attributes that say so.
func (n node) traffic() (all []traffic, quotes []string) {
	for depth, rule := range slices.Backward(n.enclosing) {
		all = trafficOf(rule)
		switch {
		case len(all) == 0:
		case depth > 0:
			return all, n.names[:1]
		case len(n.enclosing) == 1: // from further down, the object's own port may be of something else
			return all, trafficNames
		}
	}
	return []traffic{{}}, nil
}
