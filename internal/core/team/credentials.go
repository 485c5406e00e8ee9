package team

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os/exec"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/smithy-go/logging"
)

// loadSettings reads the AWS variables and shared files. It never asks the metadata service of an
// instance or a container, so without credentials in those two places requests are anonymous.
func loadSettings() (aws.Config, error) {
	settings, err := config.LoadDefaultConfig(context.Background(),
		config.WithEC2IMDSClientEnableState(imds.ClientDisabled),
		config.WithDefaultsMode(aws.DefaultsModeLegacy), // "auto" asks the instance where it is
		config.WithEndpointCredentialOptions(func(o *endpointcreds.Options) { o.HTTPClient, o.Retryer = noClient{}, aws.NopRetryer{} }),
		config.WithDefaultRegion("us-east-1"),
		config.WithLogger(logging.Nop{}),
	)
	if _, missing := errors.AsType[config.SharedConfigProfileNotExistError](err); missing {
		return settings, errors.New("the AWS profile does not exist")
	} else if err != nil { // which may quote a line of the credentials file
		return settings, errors.New("the AWS settings are not valid; `aws configure list` says why")
	}
	from := func(provider aws.CredentialsProvider) bool {
		return aws.IsCredentialsProvider(settings.Credentials, provider)
	}
	switch {
	case from(&ec2rolecreds.Provider{}), from(&endpointcreds.Provider{}):
		settings.Credentials = nil
	case from(&processcreds.Provider{}):
		settings.Credentials = aws.NewCredentialsCache(detachedHelper(settings))
	}
	return settings, nil
}

type noClient struct{}

func (noClient) Do(*http.Request) (*http.Response, error) {
	return nil, errors.New("rea asks no metadata service")
}

// detachedHelper runs a profile's credential_process without our standard streams, which may carry MCP.
func detachedHelper(settings aws.Config) aws.CredentialsProvider {
	var line string
	for _, source := range settings.ConfigSources {
		if profile, ok := source.(config.SharedConfig); ok {
			line = cmp.Or(line, profile.CredentialProcess)
		}
	}
	return processcreds.NewProviderCommand(processcreds.NewCommandBuilderFunc(func(ctx context.Context) (*exec.Cmd, error) {
		command, err := processcreds.DefaultNewCommandBuilder{Args: []string{line}}.NewCommand(ctx)
		if err == nil {
			command.Stdin, command.Stderr = nil, nil
		}
		return command, err
	}))
}
