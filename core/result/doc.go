// Package result holds the shapes of the answers that a provider gives.
//
// A provider returns these types, and a caller decodes a record's Result into them. The row of each operation
// in package ops names its type. Those of composed operations are in package workflow.
//
// An address is a string in the form that [Address.String] prints. Read one with [ParseAddress], and order
// two with [CompareAddresses], since their text does not sort.
//
// # JSON
//
// The types follow the rules of github.com/go-json-experiment/json: a nil slice is written as [], a nil
// pointer as null, and a member tagged omitzero is absent while it is zero. The shapes that come in their
// thousands, which are rows and edges, list their fields in the order of their JSON names, so that they
// marshal straight to canonical form.
package result
