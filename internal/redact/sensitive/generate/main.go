// Command generate writes the tables of package sensitive, for every provider in
// a filesystem mirror. It needs terraform on PATH.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/redact/sensitive"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: generate MIRROR OUTPUT")
	}
	if err := generate(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func generate(ctx context.Context, mirror, output string) error {
	dir, err := os.MkdirTemp("", "schemas-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	tf, err := initialise(ctx, dir, mirror)
	if err != nil {
		return err
	}
	terraform, versions, err := tf.Version(ctx, true)
	if err != nil {
		return err
	}
	versions["terraform.io/builtin/terraform"] = terraform
	schemas, err := tf.ProvidersSchema(ctx)
	if err != nil {
		return err
	}
	for source := range schemas.Schemas {
		name := filepath.Base(source)
		text := fmt.Sprintf("# From the schema of the %s provider %s, by `make sensitive-paths`. Do not edit.\n%s", name, versions[source], table(schemas, source))
		err = errors.Join(err, os.WriteFile(filepath.Join(output, name+".txt"), []byte(text), 0o644))
	}
	return err
}

// initialise makes dir a stack that requires every provider.
func initialise(ctx context.Context, dir, mirror string) (*tfexec.Terraform, error) {
	mirror, err := filepath.Abs(mirror)
	if err != nil {
		return nil, err
	}
	providers, _ := filepath.Glob(filepath.Join(mirror, "*", "*", "*")) // the pattern is sound
	var required strings.Builder
	for _, provider := range providers {
		fmt.Fprintf(&required, "%s = { source = %q }\n", filepath.Base(provider), filepath.ToSlash(provider[len(mirror)+1:]))
	}
	code := "resource \"terraform_data\" \"any\" {}\nterraform {\nrequired_providers {\n" + required.String() + "}\n}\n"
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(code), 0o644); err != nil {
		return nil, err
	}
	tf, err := tfexec.NewTerraform(dir, "terraform")
	if err != nil {
		return nil, err
	}
	return tf, tf.Init(ctx, tfexec.PluginDir(mirror))
}

func table(schemas *tfjson.ProviderSchemas, source string) string {
	var text strings.Builder
	shapes, provider := value.NewShapes(schemas), schemas.Schemas[source]
	write := func(mode addr.Mode, types map[string]*tfjson.Schema) {
		for _, name := range slices.Sorted(maps.Keys(types)) {
			line := append([]string{sensitive.Name(mode, name)}, shapes.Of(source, mode, name).SensitivePaths()...)
			fmt.Fprintln(&text, strings.Join(line, " "))
		}
	}
	write(addr.Managed, provider.ResourceSchemas)
	write(addr.Data, provider.DataSourceSchemas)
	return text.String()
}
