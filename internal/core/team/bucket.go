package team

import (
	"context"
	"errors"
	"io"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// bucket is a prefix in an S3-compatible service.
type bucket struct {
	name, prefix string
	// connect reads the AWS settings, which a command that is answered locally never needs.
	connect func() (*s3.Client, error)
}

func newBucket(address string) (*bucket, error) {
	name, prefix, _ := strings.Cut(address, "/")
	switch {
	case strings.ContainsAny(address, "@?") || strings.Contains(name, ":"):
		return nil, errors.New("takes no credentials, port or options")
	case name == "":
		return nil, errors.New("names no bucket")
	}
	return &bucket{name, strings.Trim(prefix, "/"), sync.OnceValues(newClient)}, nil
}

func newClient() (*s3.Client, error) {
	settings, err := loadSettings()
	if err != nil {
		return nil, err
	}
	return s3.NewFromConfig(settings, func(o *s3.Options) {
		// Other services seldom have a host name for each bucket, or the newer checksums. An item has its own.
		o.UsePathStyle = o.BaseEndpoint != nil
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.RetryMaxAttempts = 0
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts, o.Backoff = 2, retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return 100 * time.Millisecond, nil })
		})
	}), nil
}

// client asks for the credentials before a request does, to tell their failure from the service's.
func (b *bucket) client(ctx context.Context) (*s3.Client, error) {
	client, err := b.connect()
	if err != nil {
		return nil, err
	}
	if provider := client.Options().Credentials; provider != nil {
		if _, err := provider.Retrieve(ctx); err != nil {
			// The cause may quote a credential helper's output.
			return nil, errors.New("the AWS profile gave no credentials; its sign-in may have expired")
		}
	}
	return client, nil
}

func (b *bucket) key(name string) *string { return aws.String(path.Join(b.prefix, name)) }

func (b *bucket) open(ctx context.Context, name string) (io.ReadCloser, int64, error) {
	client, err := b.client(ctx)
	if err != nil {
		return nil, 0, err
	}
	object, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: b.key(name)})
	if err != nil {
		return nil, 0, explainS3(err, client, "s3:GetObject and s3:ListBucket")
	}
	return object.Body, aws.ToInt64(object.ContentLength), nil
}

func (b *bucket) stat(ctx context.Context, name string) error {
	// The reply to a HEAD request would not say why it was refused.
	content, _, err := b.open(ctx, name)
	if err == nil {
		content.Close()
	}
	return err
}

func (b *bucket) put(ctx context.Context, name string, content io.ReadSeeker, size int64) error {
	client, err := b.client(ctx)
	if err != nil {
		return err
	}
	_, err = client.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.name, Key: b.key(name), Body: content, ContentLength: &size})
	if err = explainS3(err, client, "s3:PutObject"); errors.Is(err, errAbsent) {
		return errors.New("the bucket does not exist")
	}
	return err
}
