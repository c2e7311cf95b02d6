package sensitive

import (
	"slices"
	"testing"

	"github.com/tfstrata/tfstrata/state/addr"
)

func TestTheTablesKnowWhatProvidersDeclare(t *testing.T) {
	for _, c := range []struct {
		mode           addr.Mode
		typeName, path string
	}{
		{addr.Managed, "random_password", "result"},
		{addr.Managed, "aws_iam_access_key", "ses_smtp_password_v4"},
		{addr.Managed, "aws_mq_broker", "user.password"},
		{addr.Managed, "azurerm_storage_account", "primary_access_key"},
		{addr.Data, "aws_ssm_parameter", "value"},
	} {
		if paths := Shape(c.mode, c.typeName).SensitivePaths(); !slices.Contains(paths, c.path) {
			t.Errorf("%s lacks %s: %q", c.typeName, c.path, paths)
		}
	}
}

func TestATypeWithNoSecretsIsToldFromAnUnknownOne(t *testing.T) {
	if shape := Shape(addr.Managed, "aws_vpc"); shape == nil || len(shape.SensitivePaths()) > 0 {
		t.Errorf("aws_vpc has the shape %v", shape)
	}
	for _, typeName := range []string{"aws_not_yet_invented", "acme_certificate", ""} {
		if Shape(addr.Managed, typeName) != nil {
			t.Errorf("%q passes for known", typeName)
		}
	}
}
