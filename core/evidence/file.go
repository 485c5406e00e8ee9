package evidence

import (
	"errors"
	"io/fs"

	"github.com/rea-conform/rea/internal/jsonfile"
)

var bundleFile = jsonfile.Kind[Bundle]{Noun: "Evidence bundle", Parse: ParseBundle}

// ReadBundle loads a bundle file and checks all of it.
func ReadBundle(path string) (Bundle, error) { return bundleFile.Read(path) }

// Exported is the receipt of a written bundle.
type Exported struct {
	Path     string `json:"path"`
	Bytes    int64  `json:"bytes"`
	Records  int    `json:"records"`
	Unknowns int    `json:"unknowns"`
}

// Write saves the bundle atomically, with mode 0600.
func (b Bundle) Write(path string, overwrite bool) (Exported, error) {
	size, err := bundleFile.Write(path, overwrite, func() (Bundle, error) { return b, nil })
	return Exported{path, size, len(b.Records), len(b.Unknowns)}, err
}

// AddTo adds the bundle's content to a bundle file, creating it if need be.
// Writers that share the file lose none of each other's records.
func (b Bundle) AddTo(path string) error {
	_, err := bundleFile.Write(path, true, func() (Bundle, error) {
		existing, err := ReadBundle(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Bundle{}, err
		}
		return Union(existing, b)
	})
	return err
}

// Union returns all that the bundles hold. Of two records with one id, the earlier one's path is kept.
func Union(bundles ...Bundle) (Bundle, error) {
	var ledger Ledger
	for _, b := range bundles {
		if _, err := ledger.Import(b); err != nil {
			return Bundle{}, err
		}
	}
	return ledger.Bundle(), nil
}
