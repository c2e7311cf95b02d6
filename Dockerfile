# tfstrata with Terraform, OpenTofu, git and a shell, for a user that is not root.
#
#   docker build --tag tfstrata .     builds it from this checkout
#   make image                        packs the binaries of a release, for amd64 and arm64
ARG TERRAFORM_VERSION=1.15.5
ARG TOFU_VERSION=1.11.5
# The stage that supplies tfstrata: source, or release where goreleaser has built it.
ARG BINARY=source

FROM docker.io/hashicorp/terraform:${TERRAFORM_VERSION} AS terraform
FROM ghcr.io/opentofu/opentofu:${TOFU_VERSION}-minimal AS tofu

FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS source
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /tfstrata ./cmd/tfstrata

FROM scratch AS release
COPY tfstrata /tfstrata

FROM ${BINARY} AS binary

FROM docker.io/library/alpine:3.23
# A mounted checkout belongs to another user, and git reads no such repository unless it is told to.
RUN apk add --no-cache ca-certificates git openssh-client \
 && git config --system safe.directory '*' \
 && addgroup -g 65532 tfstrata \
 && adduser -D -u 65532 -G tfstrata tfstrata
COPY --from=terraform /bin/terraform /usr/local/bin/terraform
COPY --from=tofu /usr/local/bin/tofu /usr/local/bin/tofu
COPY --from=binary /tfstrata /usr/local/bin/tfstrata
LABEL org.opencontainers.image.title=tfstrata \
      org.opencontainers.image.description="Read-only forensics and drift for Terraform and OpenTofu"
# A number, so that Kubernetes can see that it is not root.
USER 65532:65532
WORKDIR /work
ENTRYPOINT ["tfstrata"]
CMD ["--help"]
