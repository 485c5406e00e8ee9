package evidence

import (
	"github.com/rea-conform/rea/internal/core/jsonfile"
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
	return write(path, overwrite, func() (Bundle, error) { return b, nil })
}

// AddTo adds the bundle's content to a bundle file, which may be missing or empty.
// Writers that share the file lose none of each other's records. One that gains nothing is left untouched.
func (b Bundle) AddTo(path string) (Exported, error) {
	return write(path, true, func() (Bundle, error) {
		existing, err := bundleFile.ReadIfAny(path)
		if err != nil {
			return Bundle{}, err
		}
		all, err := Union(existing, b)
		if err == nil && len(existing.Records) > 0 && len(all.Records) == len(existing.Records) && len(all.Unknowns) == len(existing.Unknowns) {
			err = jsonfile.ErrUnchanged
		}
		return all, err
	})
}

func write(path string, overwrite bool, content func() (Bundle, error)) (Exported, error) {
	var written Bundle
	size, err := bundleFile.Write(path, overwrite, func() (_ Bundle, err error) {
		written, err = content()
		return written.Portable(), err
	})
	return Exported{path, size, len(written.Records), len(written.Unknowns)}, err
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
