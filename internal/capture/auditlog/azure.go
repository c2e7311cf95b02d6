package auditlog

import (
	"bytes"
	"cmp"
	"path"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
)

// azureClients has the application ids of Microsoft's own clients, as the log has no user agent.
var azureClients = map[string]string{
	"c44b4083-3bb0-49c1-b47d-974e53cbdf3c": viaConsole,
	"04b07795-8ddb-461a-bbee-02f9e1bf7b46": viaCLI,
	"1950a258-227b-4e31-a9cf-717495945fc2": viaCLI, // PowerShell
}

// azureStages has the statuses of the API and those of an export.
var azureStages = map[string]stage{
	"started": started, "start": started, "accepted": started, "accept": started, "succeeded": succeeded, "success": succeeded,
}

// readAzure reads a record in the schema of the API, which az prints too, or in that of an export.
func (s *stream) readAzure(f fields) bool {
	status := cmp.Or(localized(f, "status"), f.text("resultType"))
	if status == "" || f.has("category") && !f.has("eventTimestamp") && !isActivityCategory(localized(f, "category")) {
		s.others++ // a resource's own log, or a record of which only some fields were selected
		return true
	}
	resource, operation := cmp.Or(f.text("resourceId"), f.text("resourceUri")), localized(f, "operationName")
	at, ok := s.count(evidence.Azure, nil, nil, []byte(cmp.Or(f.text("eventTimestamp"), f.text("time"))))
	reached, counts := azureStages[strings.ToLower(status)]
	if !ok || !counts || !s.search.Wants(evidence.Azure, []byte(resource)) || !isAzureWrite(f, operation) {
		return ok
	}
	claims := f.object("claims")
	if len(claims) == 0 {
		claims = f.object("identity").object("claims")
	}
	const claim = "http://schemas.xmlsoap.org/ws/2005/05/identity/claims/"
	call := &evidence.Call{
		Scope: s.scope, Time: at, Action: operation, Resources: []string{resource},
		Actor:   cmp.Or(f.text("caller"), claims.text(claim+"upn"), claims.text(claim+"name"), claims.text(claim+"spn"), claims.text("appid")),
		Source:  cmp.Or(f.object("httpRequest").text("clientIpAddress"), f.text("callerIpAddress"), claims.text("ipaddr")),
		Via:     azureClients[strings.ToLower(claims.text("appid"))],
		Request: bytes.Clone(rawjson.Text(f.object("properties").raw("requestbody"))),
	}
	switch {
	case f.text("correlationId") != "":
		call.ID = strings.ToLower(f.text("correlationId") + " " + resource + " " + operation)
		s.operations.add(call, reached)
	case reached == succeeded:
		s.search.Add(call)
	}
	return true
}

// localized returns a text that the API wraps in an object with its translation.
func localized(f fields, name string) string {
	return cmp.Or(f.text(name), f.object(name).text("value"))
}

func isActivityCategory(category string) bool {
	switch strings.ToLower(category) {
	case "policy", "alert", "autoscale", "recommendation", "security", "servicehealth", "resourcehealth":
		return true
	default:
		return isAdministrative(category)
	}
}

// isAdministrative knows the three categories that older exports have in place of the one.
func isAdministrative(category string) bool {
	switch strings.ToLower(category) {
	case "", "administrative", "write", "delete", "action":
		return true
	default:
		return false
	}
}

// isAzureWrite goes by the end of the operation's name, as in .../write and .../listKeys/action.
func isAzureWrite(f fields, operation string) bool {
	verb := path.Base(strings.TrimSuffix(strings.ToLower(operation), "/action"))
	category := cmp.Or(f.object("properties").text("eventCategory"), localized(f, "category"))
	return isAdministrative(category) && !isRead(verb)
}
