package session

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/fault"
)

// ownFile returns where rea keeps the edits that were made without a file, or nil.
func (s *Session) ownFile(b *binding) *annotations.File {
	if s.config.StateDir == "" {
		return nil
	}
	name := b.target.SHA256[:16] + "-" + b.target.Architecture
	if b.target.EntryPoint != "" {
		name += "-" + b.target.EntryPoint
	}
	name = strings.NewReplacer("/", "_", ":", "_").Replace(name) // a language's id may hold these
	return annotations.NewFile(filepath.Join(s.config.StateDir, "annotations", name+".rea"), b.target.Identity)
}

const howToApply = "Give that file as --annotations, or as annotations_path to open_binary, to apply them."

func (s *Session) earlierEdits(b *binding) (notice string) {
	if own := s.ownFile(b); own != nil {
		if set, _ := own.Read(); set.Len() > 0 { // a damaged one is reported by the next edit
			return fmt.Sprintf("Earlier edits of this binary are kept in %s, and are not applied. %s", own.Path(), howToApply)
		}
	}
	return ""
}

// keepEdit adds an edit that was made without a file to rea's own, so that it outlives the session.
func (s *Session) keepEdit(c *call, change annotations.Change) {
	own := s.ownFile(c.binding)
	if own == nil {
		return
	}
	err := os.MkdirAll(filepath.Dir(own.Path()), 0o700)
	if err == nil {
		_, err = own.Update(func(set *annotations.Set) (*annotations.Set, error) { return set.Apply(change) })
	}
	c.notice = fmt.Sprintf("No annotations file is in use, so the edit lasts until the binary is closed. Such edits are kept in %s. %s", own.Path(), howToApply)
	if err != nil {
		c.notice = "No annotations file is in use, and the edit could not be kept, so it ends when the binary is closed. " + fault.File("write", own.Path(), err).Message
	}
}
