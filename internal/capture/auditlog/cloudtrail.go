package auditlog

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
)

func (s *stream) readCloudTrail(f fields) bool {
	account := f.bytes("recipientAccountId")
	if account == nil {
		account = f.object("userIdentity").bytes("accountId")
	}
	at, ok := s.count(evidence.AWS, account, f.bytes("awsRegion"), f.bytes("eventTime"))
	if !ok || !isCloudTrailWrite(f) {
		return ok
	}
	request, resources := f.raw("requestParameters"), f.raw("resources")
	if !s.wantsAny(request) && !s.wantsAny(resources) || isDryRun(request) {
		return true
	}
	identity := f.object("userIdentity")
	service, _, _ := strings.Cut(f.text("eventSource"), ".")
	call := &evidence.Call{
		Scope: s.scope, ID: f.text("eventID"), Time: at, Action: f.text("eventName"), Service: service, Request: bytes.Clone(request),
		Source: f.text("sourceIPAddress"), Via: viaOfCloudTrail(f, identity),
		Actor: cmp.Or(identity.text("arn"), identity.text("userName"), identity.text("invokedBy"), identity.object("onBehalfOf").text("userId"),
			identity.text("principalId"), identity.text("accountId")),
	}
	for quoted := range rawjson.Strings(resources) {
		if bytes.HasPrefix(quoted, []byte(`"arn:`)) {
			call.Resources = append(call.Resources, string(rawjson.Text(quoted)))
		}
	}
	s.search.Add(call)
	return true
}

// isCloudTrailWrite leaves out data events too: to put an object or send a message changes no setting.
func isCloudTrailWrite(f fields) bool {
	readOnly, category := f.bytes("readOnly"), f.bytes("eventCategory")
	switch {
	case string(readOnly) == "true", len(f.bytes("errorCode")) > 0, len(f.bytes("errorMessage")) > 0:
		return false
	case category != nil && string(category) != "Management", string(f.bytes("managementEvent")) == "false":
		return false
	default:
		return readOnly != nil || !isRead(f.text("eventName"))
	}
}

// wantsAny reports whether any string value in some JSON may name an object.
func (s *stream) wantsAny(value []byte) bool {
	for quoted, named := range rawjson.Strings(value) {
		if named == nil && s.search.Wants(evidence.AWS, rawjson.Text(quoted)) {
			return true
		}
	}
	return false
}

func viaOfCloudTrail(f, identity fields) string {
	via := viaOfAgent(f.text("userAgent"))
	switch {
	case via != "":
		return via
	case f.text("sessionCredentialFromConsole") == "true":
		return viaConsole
	case identity.has("invokedBy"):
		return viaService
	default:
		return ""
	}
}
