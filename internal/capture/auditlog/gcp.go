package auditlog

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
)

func (s *stream) readGCP(f fields) bool {
	payload := f.object("protoPayload")
	if !payload.has("methodName") { // App Engine's request logs have a payload too
		s.others++
		return true
	}
	at, ok := s.count(evidence.GCP, nil, nil, f.bytes("timestamp"))
	if !ok || !s.search.Wants(evidence.GCP, payload.bytes("resourceName")) || !isGCPWrite(f, payload) {
		return ok
	}
	identity, origin, operation := payload.object("authenticationInfo"), payload.object("requestMetadata"), f.object("operation")
	service, _, _ := strings.Cut(payload.text("serviceName"), ".")
	call := &evidence.Call{
		Scope: s.scope, Time: at, Action: payload.text("methodName"), Service: service, Project: f.object("resource").object("labels").text("project_id"),
		Actor: cmp.Or(identity.text("principalEmail"), identity.text("principalSubject")), Resources: []string{payload.text("resourceName")},
		Source: origin.text("callerIp"), Via: viaOfAgent(origin.text("callerSuppliedUserAgent")), Request: requestOfGCP(payload),
	}
	code := payload.object("status").text("code")
	changedNothing := code != "" && code != "0" || f.text("severity") == "ERROR" || isDryRun(payload.raw("request"))
	isFirst, isLast := operation.text("first") == "true", operation.text("last") == "true"
	if operation.text("id") == "" || isFirst && isLast {
		if f.has("insertId") {
			call.ID = f.text("insertId") + " " + at.String() // the id is unique only with the time
		}
		if !changedNothing {
			s.search.Add(call)
		}
		return true
	}
	call.ID = operation.text("id") + " " + call.Resources[0]
	switch {
	case changedNothing:
		s.operations.add(call, failed)
	case isLast:
		s.operations.add(call, succeeded)
	default:
		s.operations.add(call, accepted)
	}
	return true
}

// isGCPWrite leaves out the logs of data access and of calls that a policy denied.
func isGCPWrite(f, payload fields) bool {
	log, method := f.text("logName"), payload.text("methodName")
	if strings.HasSuffix(log, "data_access") || strings.HasSuffix(log, "policy") {
		return false
	}
	return !isRead(method[strings.LastIndexByte(method, '.')+1:])
}

// requestOfGCP adds the service's own account of the call, which is all that some give of a change to an IAM policy.
func requestOfGCP(payload fields) []byte {
	parts := [][]byte{payload.raw("request"), payload.object("serviceData").raw("policyDelta")}
	parts = slices.DeleteFunc(parts, func(part []byte) bool { return part == nil })
	return slices.Concat([]byte("["), bytes.Join(parts, []byte(",")), []byte("]"))
}
