package funcs

import (
	"math/big"
	"net/netip"

	"github.com/zclconf/go-cty/cty"
)

// Both functions give an unknown value for anything out of the ordinary, as
// Terraform accepts spellings that netip refuses, such as leading zeros.

var cidrSubnetFunc = define(func(args []cty.Value) (cty.Value, error) {
	network, err := netip.ParsePrefix(args[0].AsString())
	more, accuracy := args[1].AsBigFloat().Int64()
	if err != nil || accuracy != big.Exact || more < 0 || more > 32 {
		return cty.DynamicVal, nil
	}
	bits := network.Bits() + int(more)
	first, ok := subdivide(network, bits, args[2])
	if !ok {
		return cty.DynamicVal, nil
	}
	return cty.StringVal(netip.PrefixFrom(first, bits).String()), nil
}, text, number, number)

var cidrHostFunc = define(func(args []cty.Value) (cty.Value, error) {
	if network, err := netip.ParsePrefix(args[0].AsString()); err == nil {
		if host, ok := subdivide(network, network.Addr().BitLen(), args[1]); ok {
			return cty.StringVal(host.String()), nil
		}
	}
	return cty.DynamicVal, nil
}, text, number)

// subdivide returns the first address of a network's n'th part with a prefix of the given length.
func subdivide(network netip.Prefix, bits int, n cty.Value) (netip.Addr, bool) {
	base := network.Masked().Addr()
	index, accuracy := n.AsBigFloat().Int64()
	offset := big.NewInt(index)
	if accuracy != big.Exact || index < 0 || base.Is4In6() || bits > base.BitLen() || offset.BitLen() > bits-network.Bits() {
		return netip.Addr{}, false
	}
	address := base.AsSlice()
	offset.Lsh(offset, uint(base.BitLen()-bits))
	return netip.AddrFromSlice(offset.Or(offset, new(big.Int).SetBytes(address)).FillBytes(address))
}
