package ghidra

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
)

// job tells the bridge which program to open. Without a file, it is the database in the scratch folder.
type job struct {
	File   string `json:"file,omitzero"`
	Source struct {
		Document       string `json:"document"`
		ImportedSHA256 string `json:"importedSha256"`
		SliceOffset    int64  `json:"sliceOffset"`
	} `json:"source"`
	DebugFile         string        `json:"debugFile,omitzero"`
	Language          string        `json:"language,omitzero"`
	Compiler          string        `json:"compiler,omitzero"`
	EntryPoint        string        `json:"entryPoint,omitzero"`
	Starts            []string      `json:"starts,omitempty"`
	ReadOnly          bool          `json:"readOnly,omitzero"`
	Mends             []target.Mend `json:"mends,omitempty"`
	DisabledAnalyzers []string      `json:"disabledAnalyzers"`
	Scripts           bool          `json:"scripts"` // some analyzer may run a script
	Watchable         bool          `json:"watchable"`
	// Atlas stands in for both file and database, when Ghidra is only to decompile.
	Atlas *atlasHeader `json:"atlas,omitzero"`
}

// spawn fills a new scratch folder, starts java in it and sends the job.
func (s *start) spawn(ctx context.Context, restore bool) (l *link, restored bool, err error) {
	folder, lease, err := newScratch(s.env)
	if err != nil {
		return nil, false, fault.File("create a temporary folder in", tempDir(s.env), err)
	}
	defer func() {
		lease.Close() // from here on it is java that holds it
		if err != nil {
			_ = folder.remove()
		}
	}()
	var j job
	if restored = restore && s.atlas == nil && s.restore(ctx, folder); !restored && s.atlas == nil {
		s.report("copying the file")
		if j, err = s.copyTarget(folder); err == nil {
			err = s.writeOutline(ctx, folder)
		}
		if err != nil {
			return nil, false, err
		}
	}
	kit, err := s.tools(ctx, folder)
	if err != nil {
		return nil, false, err
	}
	if s.atlas != nil {
		kit = kit.withArchiveFor("on-demand")
	} else if restored && kit.archive == "" { // a machine that takes its programs from a team may never analyse one
		kit = kit.withArchiveFor("restoring")
	}
	var registration string
	if s.shared {
		registration = register(s.store, s.key, folder)
	}
	command := s.command(folder, kit.classPath(s.path(decompilerJar)), kit.options(), registration)
	if l, err = startLink(command, folder, lease, registration != ""); err != nil {
		return nil, false, fault.New(fault.ProviderUnavailable, "Cannot start Java: %w.", err).Remedy("Set JAVA_HOME to %v.", s.javaRange())
	}
	if s.atlas != nil { // java starts meanwhile
		if j.Atlas, err = s.writeAtlas(ctx, folder); err != nil {
			l.shared = false
			return nil, false, errors.Join(err, l.close())
		}
	}
	l.notify("open", canon.MustMarshal(j))
	return l, restored, nil
}

// restore puts the stored program, from this machine or else from the team, in the scratch folder.
func (s *start) restore(ctx context.Context, folder scratch) bool {
	if s.unpackProgram(folder) {
		return true
	}
	s.report("looking for a stored analysis")
	return s.store.Fetch(ctx, store.Programs, s.programKey) && s.unpackProgram(folder)
}

func (s *start) unpackProgram(folder scratch) bool {
	database, err := os.Create(folder.database())
	if err != nil {
		return false
	}
	whole := s.store.Get(store.Programs, s.programKey, database)
	if database.Close() != nil || !whole {
		os.Remove(folder.database())
		return false
	}
	return true
}

// copyTarget writes the digest-checked copy that Ghidra imports. Its name is always
// the document's, so no character of the user's path reaches Ghidra or an answer.
func (s *start) copyTarget(folder scratch) (job, error) {
	t := s.target
	j := job{
		File: t.Document(), Language: s.settings.language, Compiler: s.settings.compiler, DisabledAnalyzers: s.settings.disabledAnalyzers, Mends: t.Damage.Mends,
		// Of Ghidra's own analyzers only the one for Windows resources runs a script.
		Scripts:   t.Format == target.PE || len(s.extensions) > 0,
		Watchable: s.unwatchable() == "",
	}
	if t.Format == target.Raw {
		j.Language, j.Compiler = rawLanguage(t.Architecture)
		j.EntryPoint, j.Starts, j.ReadOnly = t.EntryPoint, rawStarts(t), t.ReadOnly
	}
	sum := sha256.New()
	file, err := os.OpenFile(filepath.Join(string(folder), j.File), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = errors.Join(t.CopyTo(t.Damage.Mending(io.MultiWriter(file, sum))), file.Close())
	}
	if err != nil {
		return j, fault.File("copy the target to", tempDir(s.env), err)
	}
	j.Source.Document, j.Source.ImportedSHA256, j.Source.SliceOffset = j.File, hex.EncodeToString(sum.Sum(nil)), t.Offset
	if t.Debug != nil {
		j.DebugFile, err = s.copyDebugFile(folder)
	}
	return j, err
}
