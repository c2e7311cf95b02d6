package main

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"
)

// files holds the contents of a folder, by name.
type files map[string]string

func (f files) size() (n int) {
	for _, content := range f {
		n += len(content)
	}
	return n
}

// thing is an instance of test_thing. Its attributes are members of a JSON object: as state
// records them, as they really are, and as the plan leaves them. Each defaults to the one before.
type thing struct {
	module, name, key         string
	recorded, actual, planned string
	dependsOn                 string
}

// stackOf returns the code, its state, a later state with the real values, and a normal plan.
func stackOf(code string, things ...thing) files {
	var older, newer, prior, drift, changes []string
	for i, t := range things {
		address, object := strings.TrimPrefix(t.module+".test_thing."+t.name, "."), func(members string) string { return fmt.Sprintf(`{"id":"id-%d",%s}`, i, members) }
		recorded, actual, planned := object(t.recorded), object(cmp.Or(t.actual, t.recorded)), object(cmp.Or(t.planned, t.actual, t.recorded))
		more := ""
		if t.key != "" {
			address, more = fmt.Sprintf("%s[%q]", address, t.key), fmt.Sprintf(`,"index_key":%q`, t.key)
		}
		if t.dependsOn != "" {
			more += fmt.Sprintf(`,"dependencies":[%q]`, t.dependsOn)
		}
		stored := func(attributes string) string {
			return fmt.Sprintf(`{"module":%q,"mode":"managed","type":"test_thing","name":%q,"provider":"provider[\"registry.terraform.io/hashicorp/test\"]","instances":[{"attributes":%s%s}]}`,
				t.module, t.name, attributes, more)
		}
		change := func(before, after string) string {
			action := "update"
			if before == after {
				action = "no-op"
			}
			return fmt.Sprintf(`{"address":%q,"change":{"actions":[%q],"before":%s,"after":%s}}`, address, action, before, after)
		}
		older, newer, changes = append(older, stored(recorded)), append(newer, stored(actual)), append(changes, change(actual, planned))
		prior = append(prior, fmt.Sprintf(`{"address":%q,"mode":"managed","type":"test_thing","values":%s}`, address, actual))
		if actual != recorded {
			drift = append(drift, change(recorded, actual))
		}
	}
	const stateFile = `{"version":4,"terraform_version":"1.15.5","serial":%d,"lineage":"bench","resources":[%s]}`
	return files{
		"main.tf":           code,
		"terraform.tfstate": fmt.Sprintf(stateFile, 1, strings.Join(older, ",")),
		"later.tfstate":     fmt.Sprintf(stateFile, 2, strings.Join(newer, ",")),
		"plan.json": fmt.Sprintf(`{"format_version":"1.2","planned_values":{},"resource_drift":[%s],"resource_changes":[%s],"prior_state":{"values":{"root_module":{"resources":[%s]}}}}`,
			strings.Join(drift, ","), strings.Join(changes, ","), strings.Join(prior, ",")),
	}
}

// numbered joins n copies of a text, each with its number in place of #.
func numbered(n int, text, separator string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.ReplaceAll(text, "#", strconv.Itoa(i))
	}
	return strings.Join(copies, separator)
}

// mapOf and listOf are both JSON and HCL.
func mapOf(n int, prefix string) string  { return "{" + numbered(n, `"k#":"`+prefix+`#"`, ",") + "}" }
func listOf(n int, prefix string) string { return "[" + numbered(n, `"`+prefix+`#"`, ",") + "]" }

func block(name string, lines ...string) string {
	return fmt.Sprintf("resource \"test_thing\" %q {\n%s\n}\n", name, strings.Join(lines, "\n"))
}

func ignoring(entries string) string { return "lifecycle {\nignore_changes = [" + entries + "]\n}" }

func chainedModules(n int) files {
	var code strings.Builder
	things := make([]thing, n)
	for i := range things {
		things[i] = thing{module: fmt.Sprint("module.m", i), name: "r", recorded: `"size":1`}
		earlier := ""
		if i > 0 {
			earlier = things[i-1].module
			things[i].dependsOn = earlier + ".test_thing.r"
		}
		fmt.Fprintf(&code, "module \"m%d\" {\nsource = \"./m\"\ndepends_on = [%s]\n}\n", i, earlier)
	}
	stack := stackOf(code.String(), things...)
	stack["m/main.tf"] = block("r", "size = 1")
	return stack
}

// forEachKey has an instance for each key of local.m, with an ignored argument that has drifted.
func forEachKey(expression string) func(int) files {
	return func(n int) files {
		things := make([]thing, n)
		for i := range things {
			things[i] = thing{name: "r", key: fmt.Sprint("k", i), recorded: fmt.Sprintf(`"note":"v%d"`, i), actual: `"note":"edited"`}
		}
		locals := fmt.Sprintf("locals {\nm = %s\nl = %s\n}\n", mapOf(n, "v"), listOf(n, "v"))
		return stackOf(locals+block("r", "for_each = local.m", "note = "+expression, ignoring("note")), things...)
	}
}

// forEachOf has an instance for each key of local.m, and local.l lists those keys.
func forEachOf(expression string) func(int) files {
	return func(n int) files {
		things := make([]thing, n)
		for i := range things {
			things[i] = thing{name: "r", key: fmt.Sprint("k", i), recorded: `"size":1`}
		}
		inputs := fmt.Sprintf("variable \"on\" { default = true }\nlocals {\nm = %s\nl = %s\n}\n", mapOf(n, "v"), listOf(n, "k"))
		return stackOf(inputs+block("r", "for_each = "+expression), things...)
	}
}

// twoModules has just got its depends_on, so state does not record it yet.
func twoModules(n int) files {
	var things []thing
	for i := range 2 * n {
		things = append(things, thing{module: []string{"module.a", "module.b"}[i/n], name: fmt.Sprint("r", i%n), recorded: `"size":1`, actual: `"size":2`, planned: `"size":1`})
	}
	stack := stackOf("module \"a\" { source = \"./m\" }\nmodule \"b\" {\nsource = \"./m\"\ndepends_on = [module.a]\n}\n", things...)
	stack["m/main.tf"] = numbered(n, block("r#", "size = 1"), "")
	return stack
}

func ring(n int) files {
	things := oldThings(n, `"size":1`)
	for i := range things {
		things[i].dependsOn = "test_thing." + things[(i+1)%n].name
	}
	return stackOf(block("other"), things...)
}

func nestedModules(n int) files {
	things, modules := make([]thing, n), files{}
	for i := range things {
		things[i] = thing{module: "module.old" + strings.Repeat(".module.c", i), name: "r", recorded: fmt.Sprintf(`"name":"n%d"`, i)}
		code := block("r", fmt.Sprintf(`name = "n%d"`, i))
		if i < n-1 {
			code += fmt.Sprintf("module \"c\" { source = \"../m%d\" }\n", i+1)
		}
		modules[fmt.Sprintf("m%d/main.tf", i)] = code
	}
	maps.Copy(modules, stackOf(`module "new" { source = "./m0" }`, things...))
	return modules
}

func driftedMap(n int) thing {
	return thing{name: "r", recorded: `"variables":` + mapOf(n, "v"), actual: `"variables":` + mapOf(n, "w")}
}

func maskedMap(n int) files {
	return stackOf(block("r", "variables = "+mapOf(n, "v"), ignoring("variables")), driftedMap(n))
}

func maskedKeys(n int) files {
	return stackOf(block("r", "variables = "+mapOf(n, "v"), ignoring(numbered(n, `variables["k#"]`, ", "))), driftedMap(n))
}

func sharedMap(n int) files {
	things := make([]thing, n)
	for i := range things {
		things[i] = thing{module: fmt.Sprintf(`module.m["k%d"]`, i), name: "r", recorded: fmt.Sprintf(`"note":"v%d"`, i)}
	}
	stack := stackOf("locals {\nm = "+mapOf(n, "v")+"\n}\nmodule \"m\" {\nsource = \"./m\"\nfor_each = local.m\nall = local.m\nkey = each.key\n}\n", things...)
	stack["m/main.tf"] = "variable \"all\" { type = map(string) }\nvariable \"key\" {}\n" + block("r", "note = lookup(var.all, var.key)")
	return stack
}

func revertedMap(n int) files {
	t := driftedMap(n)
	t.planned = t.recorded
	return stackOf(block("r", "variables = "+mapOf(n, "v")), t)
}

// objectsWithSecrets have drifted in size. A patch has to quote the line below that, which may be the password's.
func objectsWithSecrets(isBelow bool) func(int) files {
	return func(n int) files {
		things := make([]thing, n)
		for i := range things {
			rest := fmt.Sprintf(`,"name":"n%d","password":"CANARY-%d-secret"`, i, i)
			things[i] = thing{name: fmt.Sprint("r", i), recorded: `"size":1` + rest, actual: `"size":2` + rest, planned: `"size":1` + rest}
		}
		below, last := `name = "n#"`, `password = "CANARY-#-secret"`
		if isBelow {
			below, last = last, below
		}
		return stackOf(numbered(n, block("r#", "size = 1", below, last), ""), things...)
	}
}

func nestedValue(opening, closing string) func(int) files {
	return func(n int) files {
		around := func(leaf string) string {
			return `"tree":` + strings.Repeat(opening, n) + leaf + strings.Repeat(closing, n)
		}
		return stackOf(block("r"), thing{name: "r", recorded: around(`"one"`), actual: around(`"two"`)})
	}
}

func driftedSet(masked bool) func(int) files {
	return func(n int) files {
		code := block("r")
		if masked {
			code = block("r", "members = "+listOf(n, "v"), ignoring("members"))
		}
		return stackOf(code, thing{name: "r", recorded: `"members":` + listOf(n, "v"), actual: `"members":` + listOf(n, "w")})
	}
}

func oldThings(n int, attributes string) []thing {
	things := make([]thing, n)
	for i := range things {
		things[i] = thing{name: fmt.Sprint("old", i), recorded: strings.ReplaceAll(attributes, "#", strconv.Itoa(i))}
	}
	return things
}

func identicalObjects(n int) files {
	return stackOf(numbered(n, block("new#", "size = 1"), ""), oldThings(n, `"size":1`)...)
}

func refusedMoves(n int) files {
	code := block("new#", `name = "n#"`) + block("old#", "count = 0") + "moved {\nfrom = test_thing.old#\nto = test_thing.new#\n}\n"
	return stackOf(numbered(n, code, ""), oldThings(n, `"name":"n#"`)...)
}
