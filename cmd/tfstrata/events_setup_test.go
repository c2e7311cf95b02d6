package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// plannedAt is the time of the recorded AWS plans, and of those that these tests make up.
var plannedAt = time.Date(2026, 12, 25, 5, 21, 42, 0, time.UTC)

func minutesEarlier(n int) string {
	return plannedAt.Add(-time.Duration(n) * time.Minute).Format(time.RFC3339)
}

const (
	awsAccount     = "123456789012"
	awsUsers       = "arn:aws:iam::" + awsAccount + ":user/"
	terraformAgent = "[APN/1.0 HashiCorp/1.0 Terraform/1.15.5 (+https://www.terraform.io) terraform-provider-aws/6.46.0 aws-sdk-go-v2/1.41.0]"
	inlineGroup    = "sg-9a2473176f1e5dc30"
)

// trailCall is a CloudTrail record. Like most real ones, it lists no resources.
type trailCall struct {
	who string
	// call is "service:Action".
	call, request string
	// age is in minutes before the plan.
	age                    int
	account, region, agent string
	// more holds further members, each with a comma after it.
	more string
}

func (c trailCall) String() string {
	service, action, _ := strings.Cut(c.call, ":")
	return fmt.Sprintf(`{"eventVersion":"1.10","userIdentity":{"type":"IAMUser","principalId":"AIDAEXAMPLE","arn":%s,"accessKeyId":"CANARY-key-id"},`+
		`"eventTime":%q,"eventSource":"%s.amazonaws.com","eventName":%s,"awsRegion":%q,"sourceIPAddress":"203.0.113.7","userAgent":%q,`+
		`"requestParameters":%s,"responseElements":null,%s"eventType":"AwsApiCall","recipientAccountId":%q}`,
		value.Encode(awsUsers+c.who), minutesEarlier(c.age), service, value.Encode(action), cmp.Or(c.region, "us-east-1"),
		cmp.Or(c.agent, "Boto3/1.40.0 md/Botocore#1.40.0 CANARY-agent"), c.request, c.more, cmp.Or(c.account, awsAccount))
}

func trailFile(calls ...trailCall) string {
	return `{"Records":[` + strings.Join(report.Texts(calls), ",") + "]}"
}

func portRule(group string, port int, cidr string) string {
	return fmt.Sprintf(`{"groupId":%q,"ipPermissions":{"items":[{"ipProtocol":"tcp","fromPort":%d,"toPort":%[2]d,"groups":{},"ipRanges":{"items":[{"cidrIp":%q}]}}]}}`, group, port, cidr)
}

func gzipped(t testing.TB, text string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	succeed(t, cmp.Or(err, w.Close()))
	return packed.String()
}

func savedAs(t testing.TB, name, text string) string {
	t.Helper()
	return filepath.Join(folderOf(t, map[string]string{name: text}), name)
}

// driftedObject has the JSON of its attributes in state, and of those that the refresh found changed. That is "" where it is gone.
type driftedObject struct{ typeName, recorded, changed string }

// refreshPlan returns a refresh-only plan in which the objects have drifted.
func refreshPlan(t testing.TB, objects ...driftedObject) string {
	t.Helper()
	var drifted, prior []string
	for i, o := range objects {
		header := fmt.Sprintf(`"address":"%s.o%d","mode":"managed","type":%[1]q,"name":"o%[2]d","provider_name":"registry.terraform.io/hashicorp/any"`, o.typeName, i)
		action, after := "delete", "null"
		if o.changed != "" {
			joined, err := value.Decode([]byte(strings.TrimSuffix(o.recorded, "}") + "," + o.changed[1:])) // the later of two members counts
			succeed(t, err)
			action, after = "update", value.Encode(joined)
			prior = append(prior, fmt.Sprintf(`{%s,"values":%s}`, header, after))
		}
		drifted = append(drifted, fmt.Sprintf(`{%s,"change":{"actions":[%q],"before":%s,"after":%s}}`, header, action, o.recorded, after))
	}
	return savedAs(t, "plan.json", fmt.Sprintf(`{"format_version":"1.2","terraform_version":"1.15.5","timestamp":%q,"resource_drift":[%s],`+
		`"prior_state":{"values":{"root_module":{"resources":[%s]}}}}`, minutesEarlier(0), strings.Join(drifted, ","), strings.Join(prior, ",")))
}

// whoAndMatch returns "actor match" for each event of an entry, without the account of an IAM user.
func whoAndMatch(entry report.Drift) (lines []string) {
	for _, event := range entry.Events {
		lines = append(lines, strings.TrimPrefix(event.Actor, awsUsers)+" "+string(event.Match))
	}
	return lines
}

// awsWithEvents is drift on the recorded AWS stack, in JSON unless the arguments say otherwise.
func awsWithEvents(source string, args ...string) []string {
	return slices.Concat(awsArgs("drift", "refresh-only", "normal"), []string{"--events", source}, args)
}
