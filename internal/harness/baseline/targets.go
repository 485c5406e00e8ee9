package baseline

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// findBinaries returns the path of each target that is in one of the places, by
// its SHA-256. Files with the recorded name are hashed first, and mostly alone.
func findBinaries(ctx context.Context, targets []*listing, places []string) (map[string]string, error) {
	found, wanted, names := map[string]string{}, map[string]bool{}, map[string]bool{}
	for _, l := range targets {
		wanted[l.SHA256], names[filepath.Base(l.header.Binary)] = true, true
	}
	try := func(path string) {
		if digest := digestOf(path); wanted[digest] && found[digest] == "" {
			found[digest] = path
		}
	}
	if len(places) == 0 {
		for name := range names {
			try(name)
		}
	}
	for _, place := range places {
		if _, err := os.Stat(place); err != nil {
			return nil, fault.File("look for binaries in", place, err)
		}
	}
	for _, named := range []bool{true, false} {
		for _, place := range places {
			place = userfile.Clean(place)
			if info, err := os.Stat(place); err == nil && info.IsDir() {
				place += string(filepath.Separator) // so that a link to a folder is followed
			}
			_ = filepath.WalkDir(place, func(path string, file fs.DirEntry, _ error) error {
				switch {
				case len(found) == len(wanted) || ctx.Err() != nil:
					return fs.SkipAll
				case file == nil: // what cannot be read holds nothing of use
				case file.IsDir() && (file.Name() == ".git" || file.Name() == workName):
					return fs.SkipDir
				case !file.IsDir() && names[file.Name()] == named:
					try(path)
				}
				return nil
			})
		}
	}
	return found, ctx.Err()
}

// unrecordedBinaries names the files that are given as places, and the binaries that record would take from the folders,
// apart from those that were found. A place may be all of /usr/bin, so a file is hashed only if it may be a copy of a found one.
func unrecordedBinaries(ctx context.Context, places []string, found map[string]string) (names []string) {
	bySize := map[int64][]os.FileInfo{}
	for _, path := range found {
		if info, err := os.Stat(path); err == nil {
			bySize[info.Size()] = append(bySize[info.Size()], info)
		}
	}
	recorded := func(path string) bool {
		info, err := os.Stat(path)
		if err != nil || bySize[info.Size()] == nil {
			return false
		}
		return slices.ContainsFunc(bySize[info.Size()], func(other os.FileInfo) bool { return os.SameFile(info, other) }) || found[digestOf(path)] != ""
	}
	for _, place := range places {
		if info, err := os.Stat(place); err == nil && !info.IsDir() {
			if !recorded(place) {
				names = append(names, filepath.Base(place))
			}
			continue
		}
		files, _ := target.Files(place) // it goes on past a folder that cannot be read, which fails no check
		for _, path := range files {
			if ctx.Err() == nil && target.MayBeBinary(path) && !recorded(path) {
				name, _ := filepath.Rel(userfile.Clean(place), path) // the path starts with the place
				names = append(names, filepath.ToSlash(name))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// digestOf returns the SHA-256 of a regular file, or "" if it cannot be read.
func digestOf(path string) string {
	file, _, err := userfile.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// openTarget opens a recorded target at path, which is empty if the binary was not found.
func openTarget(id target.Identity, path string, provider session.Provider, places []string) (target.Target, error) {
	if path != "" {
		t, err := target.Open(path, id.Options())
		if err == nil && t.Identity != id {
			err = fault.New(fault.ArtifactChanged, "%s is not the target that was recorded.", path).Remedy("Leave it unchanged while the check runs.")
		}
		return t, err
	}
	if resolver, ok := session.As[session.Resolver](provider); ok { // it answers from recordings
		return resolver.Resolve(target.Target{Path: target.DigestPrefix + id.SHA256, Identity: id})
	}
	where := strings.Join(places, ", ")
	if where == "" {
		where = "the current folder under its recorded name"
	}
	return target.Target{}, fault.New(fault.TargetUnavailable, "The binary is missing: no file with the SHA-256 %s is in %s.", id.SHA256, where).
		Remedy("Give --targets a folder that holds it. A rebuilt binary is another target.")
}

// OpenTargets opens a binary for Record. Unless an architecture is given, a universal Mach-O gives each of its slices.
func OpenTargets(path string, options target.Options) ([]target.Target, error) {
	t, err := target.Open(path, options)
	if err == nil {
		err = t.NeedBytes()
	}
	if err != nil || t.Format != target.MachOUniversal || options.Architecture != "" {
		return []target.Target{t}, err
	}
	var opened []target.Target
	for _, architecture := range t.Slices {
		slice, err := target.Open(path, target.Options{Architecture: architecture})
		if err != nil {
			return nil, err
		}
		opened = append(opened, slice)
	}
	return opened, nil
}

// OpenFolder opens the binaries among a folder's target.Files. It passes over the
// others, and returns the reason for each. A binary that is cut short is an error.
func OpenFolder(ctx context.Context, dir string, options target.Options) (opened []target.Target, passedOver []error, err error) {
	files, err := target.Files(dir)
	if err != nil {
		return nil, nil, err
	}
	targets, errs := make([][]target.Target, len(files)), make([]error, len(files))
	err = parallel.Calls(ctx, len(files), func(_ context.Context, i int) error {
		targets[i], errs[i] = OpenTargets(files[i], options)
		return nil
	})
	for i := 0; i < len(files) && err == nil; i++ {
		switch {
		case errs[i] == nil:
			opened = append(opened, targets[i]...)
		case fault.Is(errs[i], fault.UnsupportedTarget) && !target.IsTruncated(errs[i]):
			passedOver = append(passedOver, errs[i])
		default:
			err = errs[i]
		}
	}
	if err == nil && opened == nil {
		err = fault.New(fault.TargetUnavailable, "%s holds no ELF, Mach-O or PE file.", dir).Remedy("Give binaries, or a folder that holds some.")
	}
	return opened, passedOver, err
}
