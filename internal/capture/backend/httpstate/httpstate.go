// Package httpstate reads the state of the http backend, and the versions that GitLab keeps behind it.
package httpstate

import (
	"cmp"
	"context"
	"crypto/tls"
	"net/http"
	"net/url"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

const known = `address username password skip_cert_verification client_ca_certificate_pem client_certificate_pem client_private_key_pem

	update_method lock_address lock_method unlock_address unlock_method retry_max retry_wait_min retry_wait_max`

// Locate names just the host of a server that is not GitLab, as the rest of its address may be a secret.
func Locate(c store.Config) (store.Location, error) {
	address, err := addressOf(c)
	switch {
	case err != nil:
		return store.Location{}, err
	case c.Workspace != store.DefaultWorkspace:
		return store.Location{}, store.NotReproducible("the http backend has no workspaces")
	}
	if parts := gitLabPath.FindStringSubmatch(address.EscapedPath()); parts != nil {
		return store.Location{Scheme: "gitlab", Container: address.Host + "/" + parts[2], Key: parts[3]}, nil
	}
	return store.Location{Scheme: address.Scheme, Container: address.Host}, nil
}

func addressOf(c store.Config) (*url.URL, error) {
	address, err := url.Parse(c.Text("address", "TF_HTTP_ADDRESS"))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, store.NotReproducible("the backend has no address that starts with http:// or https://")
	}
	return address, nil
}

// server reads one state.
type server struct {
	at      store.Location
	address *url.URL
	client  *store.Client
}

// Open makes no request.
func Open(_ context.Context, c store.Config, at store.Location) (store.Store, error) {
	if err := cmp.Or(c.Settings.Only(known), setUpTLS(c)); err != nil {
		return nil, err
	}
	address, err := addressOf(c)
	if at.Scheme == "gitlab" {
		address, err = gitLabAddress(address, at)
	}
	if err != nil {
		return nil, err
	}
	inAddress, _ := address.User.Password()
	user, password := c.Text("username", "TF_HTTP_USERNAME"), c.Text("password", "TF_HTTP_PASSWORD")
	if user == "" {
		user, password = address.User.Username(), inAddress
	}
	address.User = nil
	s := &server{at: at, address: address, client: store.NewClient(c.Transport, address, func(r *http.Request) {
		if user != "" {
			r.SetBasicAuth(user, password)
		}
	})}
	if at.Scheme != "gitlab" {
		return s, nil
	}
	return &gitLab{server: s, graphQL: store.NewClient(c.Transport, address, func(r *http.Request) { r.Header.Set("Authorization", "Bearer "+password) })}, nil
}

func setUpTLS(c store.Config) error {
	c.Transport.TLSClientConfig.InsecureSkipVerify = c.Bool("skip_cert_verification")
	if authority := c.Text("client_ca_certificate_pem", "TF_HTTP_CLIENT_CA_CERTIFICATE_PEM"); authority != "" {
		c.Trust([]byte(authority))
	}
	certificate := c.Text("client_certificate_pem", "TF_HTTP_CLIENT_CERTIFICATE_PEM")
	if certificate == "" {
		return nil
	}
	pair, err := tls.X509KeyPair([]byte(certificate), []byte(c.Text("client_private_key_pem", "TF_HTTP_CLIENT_PRIVATE_KEY_PEM")))
	if err != nil {
		return store.NotReproducible("client_certificate_pem and client_private_key_pem are not a pair")
	}
	c.Transport.TLSClientConfig.Certificates = []tls.Certificate{pair}
	return nil
}

const fixLogin = "Set new ones in TF_HTTP_USERNAME and TF_HTTP_PASSWORD."

func (s *server) Get(ctx context.Context, _ store.Version) (*store.Object, error) {
	return s.get(ctx, s.address, store.Access{Subject: "the state at " + s.at.String(), Permission: "the right to GET the backend's address", Login: fixLogin})
}

func (s *server) get(ctx context.Context, address *url.URL, access store.Access) (*store.Object, error) {
	body, err := s.client.Get(ctx, address.String())
	if err != nil {
		return nil, access.Explain(err)
	}
	return &store.Object{ReadCloser: access.Body(body)}, nil
}

func (*server) Versions(context.Context, store.Window) (*store.Listing, error) {
	return &store.Listing{Versions: []store.Version{{}}, Unversioned: "the http backend offers no versions, unless its server is GitLab"}, nil
}

func (*server) Lock(context.Context) (*store.Lock, error) { return nil, store.ErrLockUnseen }
