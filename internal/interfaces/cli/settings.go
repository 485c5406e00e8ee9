package cli

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/interfaces/providers"
	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/provider/replay"
)

// providerFlags say who answers, and what may be kept.
type providerFlags struct {
	id       string
	registry registry.Registry
	registry.Options
}

func (f *providerFlags) addChoice(cmd *cobra.Command, known registry.Registry) {
	f.registry = known
	ids := known.IDs()
	cmd.Flags().StringVar(&f.id, "provider", "", "The provider that answers: "+providers.Choices(ids)+" (default $REA_ANALYSIS_PROVIDER, else auto)")
	cmd.Flags().StringArrayVar(&f.Transcripts, "transcript", nil, "The `path` of a transcript or baseline for the replay provider (default $REA_TRANSCRIPT, else those of the fixtures)")
	completeWith(cmd, "provider", append([]string{session.Auto}, ids...)...)
}

func (f *providerFlags) add(cmd *cobra.Command, known registry.Registry) {
	f.addChoice(cmd, known)
	cmd.Flags().StringVar(&f.Record, "record", "", "Add the provider's questions and answers to this transcript `file`")
	cmd.Flags().StringVar(&f.OnMiss, "on-miss", "", "Ask this `provider` for what the replay provider lacks, and add it to the --record file")
	completeWith(cmd, "on-miss", f.liveIDs()...)
	cmd.Flags().BoolVar(&f.Ephemeral, "ephemeral", false, "Do not read or write the store, and leave no worker running (default $REA_EPHEMERAL)")
}

// config joins the flags with the environment.
func (f *providerFlags) config(notice func(string)) (session.Config, error) {
	options := f.Options
	options.Notice = notice
	setting := os.Getenv("REA_EPHEMERAL")
	ephemeral, err := strconv.ParseBool(cmp.Or(setting, "0"))
	if err != nil {
		return session.Config{}, fault.New(fault.ConfigurationInvalid, "REA_EPHEMERAL takes 1 or 0, not %.40q.", setting).Remedy("Correct or unset it.")
	}
	options.Ephemeral = options.Ephemeral || ephemeral
	config, err := f.registry.Config(options)
	return config, cmp.Or(err, f.checkOnMiss(cmp.Or(f.id, config.Default)))
}

func (f *providerFlags) liveIDs() []string {
	return slices.DeleteFunc(f.registry.IDs(), func(id string) bool { return id == replay.ID })
}

func (f *providerFlags) checkOnMiss(chosen string) error {
	switch {
	case f.OnMiss == "":
		return nil
	case !slices.Contains(f.liveIDs(), f.OnMiss):
		return fault.New(fault.InvalidRequest, "The flag --on-miss takes a live provider, not %.40q.", f.OnMiss).Remedy("Choose one of %s.", strings.Join(f.liveIDs(), ", "))
	case chosen != replay.ID:
		return fault.New(fault.InvalidRequest, "The flag --on-miss works only with the replay provider.").Remedy("Add --provider replay.")
	case f.Record == "":
		return fault.New(fault.InvalidRequest, "The flag --on-miss needs a transcript to add the answers to.").Remedy("Add --record FILE.")
	}
	return nil
}

// targetFlags say how to open a binary.
type targetFlags struct {
	providerFlags
	read target.Options
}

func (f *targetFlags) add(cmd *cobra.Command, known registry.Registry) {
	f.Workers = true
	f.providerFlags.add(cmd, known)
	f.addReading(cmd)
}

func (f *targetFlags) addReading(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.read.Format, "target-format", "", "Give raw-binary for bare machine code, along with --architecture and --entry-point")
	cmd.Flags().StringVar(&f.read.Architecture, "architecture", "", "The slice of a universal Mach-O, or the processor of a raw image: "+target.RawChoices)
	cmd.Flags().StringVar(&f.read.EntryPoint, "entry-point", "", "The `address` of a raw image's first byte, where its code or its Cortex-M vector table starts")
	completeWith(cmd, "target-format", target.Raw)
	completeWith(cmd, "architecture", target.RawArchitectures...)
}

func (f *targetFlags) request(path string) session.OpenRequest {
	return session.OpenRequest{Path: path, Options: f.read, ProviderID: f.id}
}
