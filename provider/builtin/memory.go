package builtin

import (
	"encoding/hex"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

func readBytes(q *question, p ops.ReadBytesParams) (result.Bytes, error) {
	addr, err := q.parseAddress(p.Address)
	if err != nil {
		return result.Bytes{}, err
	}
	var read []byte
	for addr.Space == "" && len(read) < p.Length {
		b := q.image.At(addr.Offset + uint64(len(read)))
		if len(b) == 0 {
			break
		}
		read = append(read, b[:min(len(b), p.Length-len(read))]...)
	}
	return result.Bytes{Address: addr.String(), RequestedBytes: p.Length, ReturnedBytes: len(read), BytesHex: hex.EncodeToString(read), Complete: len(read) == p.Length}, nil
}

func addressToFileOffset(q *question, p ops.AddressParams) (result.FileOffset, error) {
	addr, err := q.parseAddress(p.Address)
	if err != nil {
		return result.FileOffset{}, err
	}
	switch s := q.image.SectionAt(addr.Offset); {
	case s == nil || addr.Space != "":
		return result.FileOffset{}, q.reject("The address %s is outside the image's memory.", addr)
	case s.Bytes == nil:
		return result.FileOffset{}, q.reject("The address %s is in %.60q, which has no bytes in the file.", addr, s.Name)
	default:
		return result.FileOffset{Address: addr.String(), FileOffset: q.fileOffset(s, addr.Offset)}, nil
	}
}

// fileOffset counts from the start of the whole file, even in a slice of a universal one.
func (q *question) fileOffset(s *objfile.Section, addr uint64) int64 {
	return q.target.Offset + int64(s.Offset+addr-s.Addr)
}

// jsonSize keeps a size that a damaged header claims within what JSON can hold.
func jsonSize(size uint64) int64 { return int64(min(size, 1<<53)) }

func inspectLoadImage(q *question, _ ops.NoParams) (result.LoadImage, error) {
	imageDigest := q.target.SHA256
	if q.target.Offset != 0 { // a slice of a universal file
		imageDigest = canon.SHA256(q.image.File)
	}
	seen := result.LoadObservations{
		ExecutableFormat: q.image.Format, LanguageID: q.target.Architecture, CompilerSpecID: "unknown",
		ImageBase: result.FormatAddress(q.image.Base), DefaultAddressSpace: defaultSpace,
		SourceFiles: []result.SourceFile{{Name: q.target.Document(), Size: q.target.Size, OriginalSHA256: imageDigest, ModifiedSHA256: imageDigest}},
	}
	for i := range q.image.Sections {
		s := &q.image.Sections[i]
		mapping := result.Mapping{
			Block: s.Name, Start: result.FormatAddress(s.Addr), End: result.FormatAddress(s.End() - 1),
			AddressSpace: defaultSpace, Initialized: s.Bytes != nil, Loaded: true, Length: jsonSize(s.Size),
		}
		if mapping.Initialized {
			mapping.SourceFileIndex, mapping.FileOffset, mapping.SHA256 = new(0), new(q.fileOffset(s, s.Addr)), new(canon.SHA256(s.Bytes))
		}
		seen.Mappings = append(seen.Mappings, mapping)
	}
	for _, entry := range q.program.Entries {
		seen.EntryPoints = append(seen.EntryPoints, result.FormatAddress(entry))
	}
	return result.LoadImage{Status: "unsupported", Reason: layoutUnchecked, Observations: seen, Limitations: []string{noFixups}}, nil
}
