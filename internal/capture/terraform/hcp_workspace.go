package terraform

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/capture/hcp"
)

const forceLocal = "TF_FORCE_LOCAL_BACKEND"

// hcpWorkspace is a workspace of HCP Terraform that is known to exist.
type hcpWorkspace struct {
	hcp.Workspace
	hostname string
	client   *hcp.Client
}

// findHCPWorkspace looks the workspace up before Terraform does, which creates one
// that it cannot find. It does nothing where init has yet to select one.
func (s *Session) findHCPWorkspace(ctx context.Context, wd *workdir) error {
	if !s.opts.Backend.onHCP() || wd.hcp != nil {
		return nil
	}
	settings, err := s.hcpSettings(wd)
	if err != nil {
		return err
	}
	name := settings["name"]
	if name == "" && s.workspace != defaultWorkspace {
		name = settings["prefix"] + strings.TrimPrefix(s.workspace, settings["prefix"])
	}
	if name == "" {
		return nil
	}
	defer s.step("Finding the workspace")()
	hostname := cmp.Or(settings["hostname"], hcp.DefaultHost)
	client, err := s.connect(ctx, store.Config{Transport: store.NewTransport(s.env)}, hostname, settings["token"])
	if err != nil {
		return err
	}
	found, err := client.Workspace(ctx, settings["organization"], name)
	if errors.Is(err, hcp.ErrNotFound) {
		return hcp.NoWorkspace(hostname, settings["organization"], name)
	}
	if err != nil {
		return hcpError(ctx, hostname, err)
	}
	found.Remote = found.Remote && s.env[forceLocal] == ""
	wd.hcp = &hcpWorkspace{Workspace: found, hostname: hostname, client: client}
	return nil
}

// hcpSettings returns the settings that Terraform will use at a workdir.
func (s *Session) hcpSettings(wd *workdir) (backendSettings, error) {
	backend, settings := s.opts.Backend, backendSettings{}
	if stub := readStub(wd.data); backend.Type == "remote" && stub.Type == "remote" {
		return stub.settings(), nil
	}
	if backend.Computed {
		return nil, &Error{
			Cause: "the settings of the cloud or backend block cannot be worked out, so the workspace cannot be looked up",
			Fix:   "Set the variables that they use with --var or --var-file, or pass --offline with --state and --plan.",
		}
	}
	maps.Copy(settings, backend.Settings)
	if backend.Type == "cloud" {
		settings["hostname"] = cmp.Or(settings["hostname"], s.env["TF_CLOUD_HOSTNAME"])
		settings["organization"] = cmp.Or(settings["organization"], s.env["TF_CLOUD_ORGANIZATION"])
	} else if err := settings.override(s.args.backendConfig); err != nil {
		return nil, err
	}
	if settings["organization"] == "" {
		return nil, &Error{
			Cause: "the cloud or backend block names no organization",
			Fix:   "Set TF_CLOUD_ORGANIZATION for a cloud block, or give --backend-config for a remote backend.",
		}
	}
	return settings, nil
}

// connect takes the token from where Terraform does: the backend's settings, the
// environment, the CLI configuration, or a credentials helper.
func (s *Session) connect(ctx context.Context, via store.Config, hostname, token string) (*hcp.Client, error) {
	config := s.env.cliConfig(s.dir)
	token = cmp.Or(token, s.env.hostToken(hostname), config.within("credentials", hostname).text("token"))
	if token == "" {
		token = s.helperToken(ctx, config, hostname)
	}
	if token == "" {
		return nil, store.NoCredentials("there is no token for "+hostname, hcp.FixToken(hostname))
	}
	client, err := hcp.Connect(ctx, via.Transport, hostname, config.within("host", hostname, "services").text("tfe.v2"), token)
	if err != nil {
		return nil, hcpError(ctx, hostname, err)
	}
	return client, nil
}

func hcpError(ctx context.Context, hostname string, err error) error {
	if ctx.Err() != nil {
		return stoppedError("", ctx.Err())
	}
	return store.Access{Subject: hostname, Login: hcp.FixToken(hostname)}.Explain(err)
}
