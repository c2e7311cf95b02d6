package storetest

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"slices"
	"strings"
)

// The hosts of a cloud whose metadata_host is [AzureManager], with the storage account "acme".
const (
	AzureManager = "management.azure.test"
	AzureLogin   = "login.azure.test"
	AzureBlobs   = "acme.blob.azure.test"
)

// AzureMetadata is what that cloud says of itself.
const AzureMetadata = `{"name":"AzureCloud","resourceManager":"https://` + AzureManager + `/","microsoftGraphResourceId":"https://graph.azure.test/",
"authentication":{"loginEndpoint":"https://` + AzureLogin + `","audiences":["https://` + AzureManager + `"],"tenant":"common","identityProvider":"AAD"},
"suffixes":{"storage":"azure.test"}}`

// Azure serves the container "states".
func (o *Objects) Azure() http.Handler {
	return o.handler(func(w http.ResponseWriter, r *http.Request, fault Fault) {
		container, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case fault == Denied:
			refuseXML(w, http.StatusForbidden, "AuthorizationPermissionMismatch", "This request is not authorized to perform this operation using this permission.")
		case fault == Expired:
			refuseXML(w, http.StatusForbidden, "AuthenticationFailed", "Signature not valid in the specified time frame")
		case fault == Throttled:
			refuseXML(w, http.StatusServiceUnavailable, "ServerBusy", "Operations per second is over the account limit.")
		case container != "states":
			refuseXML(w, http.StatusNotFound, "ContainerNotFound", "The specified container does not exist.")
		case name == "":
			o.listAzure(w, r)
		default:
			o.getAzure(w, r, name, fault)
		}
	})
}

func (o *Objects) azureID(v Version) string {
	if o.Unversioned {
		return ""
	}
	return fmt.Sprintf("%s.%07dZ", v.time.Format("2006-01-02T15:04:05"), v.number)
}

func encodedLock(who string) string {
	return base64.StdEncoding.EncodeToString([]byte(LockInfo(who, "Apply")))
}

func (o *Objects) getAzure(w http.ResponseWriter, r *http.Request, name string, fault Fault) {
	v, found := o.find(name, r.URL.Query().Get("versionid"), o.azureID)
	switch {
	case !found:
		refuseXML(w, http.StatusNotFound, "BlobNotFound", "The specified blob does not exist.")
	case v.Archived:
		refuseXML(w, http.StatusConflict, "BlobArchived", "This operation is not permitted on an archived blob.")
	case r.Header.Get("X-Ms-Encryption-Key") != v.CustomerKey:
		refuseXML(w, http.StatusConflict, "BlobUsesCustomerSpecifiedEncryption", "The blob is encrypted with customer specified encryption.")
	default:
		if o.LockedBy != "" {
			w.Header().Set("X-Ms-Lease-Status", "locked")
			w.Header().Set("X-Ms-Meta-Terraformlockid", encodedLock(o.LockedBy))
		}
		w.Header().Set("X-Ms-Version-Id", o.azureID(v))
		sendObject(w, v, fault)
	}
}

func (o *Objects) listAzure(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	all := slices.DeleteFunc(o.under(query.Get("prefix")), func(v Version) bool {
		return v.Deleted || !strings.Contains(query.Get("include"), "versions") && !o.isLatest(v)
	})
	page, next := o.page(all, query.Get("marker"))
	fmt.Fprint(w, "<EnumerationResults><Blobs>")
	for _, v := range page {
		fmt.Fprintf(w, "<Blob><Name>%s</Name><Properties><Last-Modified>%s</Last-Modified><Content-MD5>%s</Content-MD5></Properties>",
			html.EscapeString(v.Key), v.time.Format(http.TimeFormat), base64.StdEncoding.EncodeToString(v.md5()))
		if !o.Unversioned {
			fmt.Fprintf(w, "<VersionId>%s</VersionId><IsCurrentVersion>%t</IsCurrentVersion>", o.azureID(v), o.isLatest(v))
		}
		if v.Writer != "" {
			fmt.Fprintf(w, "<Metadata><terraformlockid>%s</terraformlockid></Metadata>", encodedLock(v.Writer))
		}
		fmt.Fprint(w, "</Blob>")
	}
	fmt.Fprintf(w, "</Blobs><NextMarker>%s</NextMarker></EnumerationResults>", next)
}
