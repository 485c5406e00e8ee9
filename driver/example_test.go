package driver_test

import (
	"context"
	"fmt"
	"os"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/driver"
	"github.com/rea-conform/rea/provider"
	"github.com/rea-conform/rea/provider/serve"
)

// constant is a provider that finds every function at one address. Package providertest has a real one.
type constant struct{}

var (
	identity = profile.Provider{ID: "constant", Name: "Constant", Version: "1"}
	handlers = serve.Handlers[constant]{
		serve.Result(ops.ProcedureAddressOp, func(context.Context, constant, ops.ProcedureParams) (string, error) { return "0x1000", nil }),
	}
)

func (constant) Describe() session.Description {
	return session.Description{Provider: identity, Traits: handlers.Traits(), Installed: true}
}

func (c constant) Bind(target.Target) (session.Analysis, error) { return c, nil }

func (constant) Terms() session.Terms {
	return session.Terms{Profile: profile.New(identity, struct{}{}), Traits: handlers.Traits()}
}

func (c constant) Call(ctx context.Context, request session.Request) (session.Answer, error) {
	return handlers.Call(ctx, identity.ID, c, request)
}

func (constant) Close() error { return nil }

// A program's main function is os.Exit(driver.Rea(factory)). This example sets the arguments itself.
func ExampleRea() {
	defer func(arguments []string) { os.Args = arguments }(os.Args)
	os.Args = []string{"rea", "procedure-address", "../fixtures/ledger-arm64-O1", "_grade", "--provider", "constant", "--ephemeral", "--format", "text"}

	factory := provider.Factory{ID: identity.ID, New: func(provider.Host) session.Provider { return constant{} }}
	fmt.Println("status", driver.Rea(factory))
	// Output:
	// 0x1000
	//
	// ev_a99fdbd33c8a10fe91b9873f14ed7e13965cdee8eb060dd07b924e74f37fbca6  (Constant 1)
	// status 0
}
