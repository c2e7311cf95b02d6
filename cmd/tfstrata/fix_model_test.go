package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// routedStack is a stack whose values reach their objects by random routes.
type routedStack struct {
	*rand.Rand
	files   map[string]string
	objects []*routedObject
	names   int
}

// routedObject is a fixture_object. stuck holds the attributes whose value no patch may change, as it is shared or computed.
type routedObject struct {
	name, address string
	stuck         map[string]bool
}

// routedValues gives a first value for each attribute, in HCL.
var routedValues = map[string]string{
	"size": "2", "description": `"first"`, "enabled": "true", "zone": `"zone-a"`, "ports": "[80, 443]", "tags": `{ Owner = "team", Env = "prod" }`,
}

var routedAttributes = []string{"size", "description", "enabled", "zone", "ports", "tags"}

func drawRoutes(seed, stream uint64) *routedStack {
	d := &routedStack{Rand: rand.New(rand.NewPCG(seed, stream)), files: map[string]string{
		"main.tf": tftest.Providers, "values.tf": "", "terraform.tfvars": "# The usual values.\n", "../prod.tfvars": "",
	}}
	for _, kind := range d.Perm(8) {
		[]func(){d.plain, d.repeated, d.inModule, d.inRepeatedModule}[kind%4]()
	}
	for name, text := range d.files {
		d.files[name] = string(hclwrite.Format([]byte(text)))
	}
	return d
}

func (d *routedStack) name(prefix string) string {
	d.names++
	return fmt.Sprint(prefix, d.names)
}

func (d *routedStack) add(file, format string, args ...any) {
	d.files[file] += fmt.Sprintf(format, args...)
}

func (d *routedStack) object(name, address string) *routedObject {
	o := &routedObject{name, address, map[string]bool{}}
	d.objects = append(d.objects, o)
	return o
}

// route returns an expression of the root module that has a value, by way of up to depth others.
func (d *routedStack) route(text string, depth int) string {
	name := d.name("v")
	switch kind := d.IntN(8); {
	case depth == 0 || kind == 0:
		return text
	case kind <= 2:
		d.add("values.tf", "\n# About %s.\nlocals {\n%[1]s = %s # keep\n}\n", name, d.route(text, depth-1))
		return "local." + name
	case kind == 3:
		d.add("values.tf", "\nlocals {\n%s = {\nother = 1\n\"default\" = %s\n}\n}\n", name, d.route(text, depth-1))
		return "local." + name + "[terraform.workspace]"
	case kind == 4:
		return "terraform.workspace == \"default\" ? (" + d.route(text, depth-1) + ") : null"
	case kind == 5 || strings.Contains(text, "local.") || strings.Contains(text, "var."):
		d.add("values.tf", "\nvariable %q {\ndefault = %s\n}\n", name, text)
	default:
		d.add("values.tf", "\nvariable %q {}\n", name)
		d.add([]string{"terraform.tfvars", "../prod.tfvars"}[kind-6], "%s = %s\n", name, text)
	}
	return "var." + name
}

// body writes the arguments of a fixture_object. valueOf returns "" for one that is left out.
func (d *routedStack) body(name string, valueOf func(attribute string) string) string {
	text := "name = " + name + "\n"
	for _, attribute := range routedAttributes {
		switch expr := valueOf(attribute); {
		case expr == "":
		case attribute == "tags" && d.IntN(2) == 0:
			text += "tags = merge({ Kind = \"drawn\" }, " + expr + ")\n"
		default:
			text += attribute + " = " + expr + " # " + d.name("comment ") + "\n"
		}
	}
	return text
}

func (d *routedStack) plain() {
	name := d.name("o")
	o := d.object(name, "fixture_object."+name)
	body := d.body(`"`+name+`"`, func(attribute string) string {
		switch d.IntN(8) {
		case 0:
			return ""
		case 1:
			if o.stuck[attribute] = attribute == "size"; attribute == "size" {
				return "1 + 1"
			}
		}
		return d.route(routedValues[attribute], 2)
	})
	body += fmt.Sprintf("policy = jsonencode({ Allow = [\"read\"], Limit = %s })\n", d.route("5", 1))
	if d.IntN(2) == 0 {
		body += fmt.Sprintf("\ndisk {\nsize = %s\nkind = \"ssd\"\n}\n", d.route("10", 2))
	} else {
		body += fmt.Sprintf("\ndynamic \"disk\" {\nfor_each = %s\ncontent {\nsize = disk.value.size\nkind = disk.value.kind\n}\n}\n", d.route(`[{ size = 10, kind = "ssd" }]`, 2))
	}
	d.add("main.tf", "\nresource \"fixture_object\" %q {\n%s}\n", name, body)
}

// entries draws the map of a for_each, and the expression for each attribute. Some of those all instances share.
func (d *routedStack) entries(address string) (over string, valueOf func(string) string) {
	names := []string{d.name("o"), d.name("o"), d.name("o")}
	shared := []string{routedAttributes[d.IntN(4)]}
	over = "{\n"
	for _, name := range names {
		o := d.object(name, fmt.Sprintf(address, name))
		o.stuck = map[string]bool{shared[0]: true, "disk": true, "policy": true, "tier": true}
		over += name + " = {\n"
		for _, attribute := range routedAttributes {
			over += attribute + " = " + routedValues[attribute] + "\n"
		}
		over += "}\n"
	}
	return d.route(over+"}", 1), func(attribute string) string {
		if slices.Contains(shared, attribute) {
			return d.route(routedValues[attribute], 1)
		}
		return "each.value." + attribute
	}
}

func (d *routedStack) repeated() {
	name := d.name("r")
	over, valueOf := d.entries("fixture_object." + name + "[%q]")
	d.add("main.tf", "\nresource \"fixture_object\" %q {\nfor_each = %s\n\n%s}\n", name, over, d.body("each.key", valueOf))
}

// module writes one whose variables all have defaults, and a call of it.
func (d *routedStack) module(name, head string, valueOf func(string) string) {
	file := "../modules/" + name + "/main.tf"
	d.add(file, "%s\nvariable \"name\" {}\n", tftest.Providers)
	for _, attribute := range routedAttributes {
		d.add(file, "\nvariable %q {\ndefault = %s\n}\n", attribute, routedValues[attribute])
		if expr := valueOf(attribute); expr != "" {
			head += attribute + " = " + expr + "\n"
		}
	}
	d.add(file, "\nresource \"fixture_object\" \"this\" {\n%s}\n", d.body("var.name", func(attribute string) string { return "var." + attribute }))
	d.add("main.tf", "\nmodule %q {\nsource = \"../modules/%[1]s\"\n%s}\n", name, head)
}

func (d *routedStack) inModule() {
	name := d.name("o")
	d.object(name, "module."+name+".fixture_object.this")
	d.module(name, "name = \""+name+"\"\n", func(attribute string) string {
		if d.IntN(3) == 0 {
			return ""
		}
		return d.route(routedValues[attribute], 2)
	})
}

func (d *routedStack) inRepeatedModule() {
	name := d.name("m")
	over, valueOf := d.entries("module." + name + "[%q].fixture_object.this")
	d.module(name, "for_each = "+over+"\nname = each.key\n", valueOf)
}

// drift changes some objects and deletes others. No two get the same value, but for a switch.
func (d *routedStack) drift(s *tftest.Stack) {
	for _, o := range d.objects {
		switch d.IntN(8) {
		case 0:
			s.Delete(o.name)
		case 1:
		default:
			for range 1 + d.IntN(3) {
				s.Edit(o.name, d.edit)
			}
		}
	}
}

func (d *routedStack) edit(o map[string]any) {
	tags, _ := o["tags"].(map[string]any)
	if tags == nil {
		tags = map[string]any{}
	}
	disks, _ := o["disk"].([]any)
	text := d.name(`hot "fix" ${x} `)
	edits := []func(){
		func() { o["size"] = 100 + d.names },
		func() { o["description"] = text },
		func() { delete(o, "description") },
		func() { o["enabled"] = false },
		func() { o["zone"] = d.name("zone-") },
		func() { o["tier"] = d.name("tier-") },
		func() { o["ports"] = []int{443, 8000 + d.names} },
		func() { o["ports"] = []int{22, 80, 443} },
		func() { o["tags"], tags["Owner"] = tags, text },
		func() { o["tags"], tags["new/key"] = tags, text },
		func() { delete(tags, "Env") },
		func() { o["policy"] = fmt.Sprintf(`{"Allow":["read","write"],"Limit":%d}`, d.names) },
		func() { o["disk"] = append(disks, map[string]any{"size": d.names, "kind": "hdd"}) },
		func() { o["disk"] = []any{map[string]any{"size": 100 + d.names, "kind": "ssd"}} },
	}
	edits[d.IntN(len(edits))]()
}
