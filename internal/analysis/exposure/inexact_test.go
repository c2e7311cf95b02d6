package exposure

import "testing"

func TestInexactUndoesEveryExactWording(t *testing.T) {
	ranges := func(protocol string, ipv6 bool, spans ...[2]int) (e Exposure) {
		for _, span := range spans {
			e = append(e, opening{kind: openRange, ipv6: ipv6, traffic: traffic{protocol: protocol, from: span[0], to: span[1]}})
		}
		return e
	}
	actions := func(names ...string) (e Exposure) {
		for _, name := range names {
			e = append(e, opening{kind: anyAction, action: name})
		}
		return e
	}
	spans, services := [][2]int{{22, 22}, {80, 90}, {443, 443}, {1000, 2000}, {3306, 3306}, {5432, 5432}}, []string{"s3:*", "ec2:*", "is:*", "execute-api:*", "iam:*", "kms:*"}
	all := []Exposure{
		ranges(icmpProtocol, true, spans[0]), ranges("gre", false, spans[0]), ranges("tcp", false, [2]int{0, lastPort}), ranges("udp", false, spans[1]),
		ranges("tcp", false, [2]int{-1, -1}), actions("*"), actions(allButSome), actions("s3:Get*"),
	}
	for n := 1; n <= len(spans); n++ {
		all = append(all, ranges("tcp", n%2 == 0, spans[:n]...), actions(services[:n]...), append(actions(services[:n]...), append(ranges("tcp", false, spans[:n]...), opening{kind: anyPrincipal})...))
	}
	for _, e := range all {
		if got := Inexact(e.Words(true)); got != e.Words(false) {
			t.Errorf("%q became %q, want %q", e.Words(true), got, e.Words(false))
		}
	}
}
