package team

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// The errors of a service and of its client quote requests, replies and URLs, any of which
// can hold a credential. So none is passed on: each is put into words of our own.

// explainS3 words the failure of a request that needs the given permissions.
func explainS3(err error, client *s3.Client, permissions string) error {
	reply, answered := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered || reply.Response == nil || reply.HTTPStatusCode() == 0 {
		return plain(err)
	}
	var code string
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		code = refusal.ErrorCode()
	}
	status := reply.HTTPStatusCode()
	switch code {
	case "NoSuchBucket":
		return errors.New("the bucket does not exist")
	case "InvalidAccessKeyId":
		return errors.New("it does not know the access key")
	case "SignatureDoesNotMatch":
		return errors.New("the secret key is wrong")
	case "ExpiredToken", "InvalidToken":
		return errors.New("the session token is wrong or has expired")
	case "RequestTimeTooSkewed":
		return errors.New("this machine's clock is wrong")
	case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException":
		return errors.New("the bucket is in another region; set AWS_REGION")
	}
	switch refused := status == http.StatusForbidden || status == http.StatusUnauthorized; {
	case status == http.StatusNotFound:
		return errAbsent
	case refused && client.Options().Credentials == nil:
		return errors.New("access is denied, and no AWS variable or profile gives credentials")
	case refused:
		return fmt.Errorf("access is denied; it takes %s", permissions)
	}
	return fmt.Errorf("it answered %d %s", status, http.StatusText(status))
}

// plain words a failure of the network or of a file.
func plain(err error) error {
	if err == nil {
		return nil
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errors.New(errno.Error())
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("its host name cannot be looked up")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("its certificate is not trusted; AWS_CA_BUNDLE names further authorities")
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("the connection was cut")
	}
	return errors.New("the request failed; check AWS_ENDPOINT_URL and AWS_REGION")
}
