package main

import (
	"fmt"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

func TestEditsInPlaceAreNoShift(t *testing.T) {
	code := func(sizes string, active int, lines string) string {
		return fmt.Sprintf(`locals { sizes = [%s] }
resource "fixture_object" "node" {
  count       = 2
  name        = "node-${count.index}"
  description = local.sizes[count.index]
  tags        = { size = local.sizes[count.index] }
  %s
}
resource "fixture_object" "db" {
  count   = 2
  name    = "db-${count.index}"
  enabled = count.index == %d
}
`, sizes, lines, active)
	}
	const before, after = `"small", "medium"`, `"medium", "large"`
	const nameless = "resource \"terraform_data\" \"a\" {\n  count = 2\n  input = local.sizes[count.index]\n}\n"
	const zoned = "zone = local.sizes[count.index]"
	eachRefactor(t, code(before, 0, "")+nameless, func(r refactor) {
		r.edit(code(after, 1, "")+nameless).terraform("plan", "0 to add, 6 to change, 0 to destroy")
		r.finds(0, "")
		r.finds(2, "--offline", "index-shift terraform_data.a[0]")

		r.edit(code(before, 0, zoned)).Apply()
		r.edit(code(after, 0, zoned)).finds(2, "", "index-shift fixture_object.node[0]")
	})
}

func TestShiftFixCoversAllThatShareTheCode(t *testing.T) {
	calls := func(x, z string) string {
		return fmt.Sprintf(`module "m" {
  source   = "./m"
  for_each = { x = [%s], y = ["c", "d"], z = [%s] }
  names    = each.value
}
module "again" {
  source = "./m"
  names  = ["g"]
}
`, x, z)
	}
	module := func(repeat, name string) string {
		return tftest.Providers + fmt.Sprintf("variable \"names\" {}\nresource \"fixture_object\" \"a\" {\n  %s\n  name = %s\n}\n", repeat, name)
	}
	eachRefactor(t, calls(`"a", "b"`, `"e", "f"`), func(r refactor) {
		const want = `index-shift module.m["x"].fixture_object.a[0]`
		found := r.edit(calls(`"b"`, `"f"`)).finds(2, "", want)
		r.holds(found[0].Message, `So have those of module.m["z"].fixture_object.a`)
		wantEqual(r.t, "offline", r.finds(2, "--offline", want)[0].Fix, found[0].Fix)
		r.Write("moved.tf", pasteable(found[0]))
		r.Write("m/main.tf", module("for_each = toset(var.names)", "each.key"))
		r.terraform("plan", "0 to add, 0 to change, 2 to destroy")
	}, "m/main.tf", module("count = length(var.names)", "var.names[count.index]"))
}
