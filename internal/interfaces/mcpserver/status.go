package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/interfaces/providers"
	"github.com/rea-conform/rea/internal/plumbing/version"
)

// sessionReport is the result of binary_session.
type sessionReport struct {
	providers.Capabilities
	*target.Target
	Handle         string         `json:"target,omitzero"`
	Targets        []openTarget   `json:"targets"`
	Cache          cacheState     `json:"analysis_cache"`
	Records        int            `json:"evidence_records"`
	Tools          availability   `json:"tool_availability"`
	ClientFeatures clientFeatures `json:"client_features"`
	Server         serverIdentity `json:"server_identity"`
}

// openTarget is a row of the list of all that is open.
type openTarget struct {
	session.Opened
	Provider string              `json:"provider_id"`
	Default  bool                `json:"default"`
	Cache    cacheState          `json:"analysis_cache"`
	Engine   session.EngineState `json:"engine,omitzero"`
}

type cacheState struct {
	Entries     int  `json:"entries"`
	Invalidated bool `json:"invalidated"`
}

type availability struct {
	Groups []toolGroup `json:"groups"`
}

type toolGroup struct {
	Names     []string `json:"names"`
	Available bool     `json:"available"`
	Reason    *string  `json:"reason"`
}

type clientFeatures struct {
	ElicitationForm bool `json:"elicitation_form"`
	ElicitationURL  bool `json:"elicitation_url"`
	Roots           bool `json:"roots"`
	Sampling        bool `json:"sampling"`
}

type serverIdentity struct {
	Server   program  `json:"server"`
	Client   *program `json:"client"`
	Protocol string   `json:"negotiated_protocol_version"`
}

type program struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

func (s *server) status(ctx context.Context, a arguments) (any, error) {
	status, err := s.session.StatusOf(ctx, a.text(targetParam.Name))
	if err != nil {
		return nil, err
	}
	report := sessionReport{
		Capabilities: providers.Describe(s.Session, status), Cache: cacheState{status.Entries, status.Edited}, Records: status.Records,
		Tools: toolAvailability(status), Server: serverIdentity{Server: program{"rea", version.String()}},
	}
	if status.Open {
		report.Target, report.Handle = &status.Target, status.Handle
	}
	for i, t := range status.Targets {
		report.Targets = append(report.Targets, openTarget{
			session.Opened{Target: t.Target, Handle: t.Handle, AnnotationsPath: t.AnnotationsPath}, t.ProviderID, i == len(status.Targets)-1, cacheState{t.Entries, t.Edited}, t.Engine,
		})
	}
	if s.Compact { // the tool groups say as much, in a tenth of the space
		report.Sets = nil
		for i := range report.Candidates {
			report.Candidates[i].Sets = nil
		}
	}
	if client := a.request.Session.InitializeParams(); client != nil {
		report.describeClient(client)
	}
	return report, nil
}

func (r *sessionReport) describeClient(client *mcp.InitializeParams) {
	r.Server.Protocol = client.ProtocolVersion
	if info := client.ClientInfo; info != nil {
		r.Server.Client = &program{info.Name, info.Version}
	}
	if c := client.Capabilities; c != nil {
		//nolint:staticcheck // clients of the versions before 2026-07-28 still declare these
		r.ClientFeatures = clientFeatures{Roots: c.RootsV2 != nil, Sampling: c.Sampling != nil}
		if e := c.Elicitation; e != nil { // one that names no mode means forms
			r.ClientFeatures.ElicitationForm, r.ClientFeatures.ElicitationURL = e.Form != nil || e.URL == nil, e.URL != nil
		}
	}
}

// toolAvailability groups the analysis tools by the reason, if any, that they cannot be used now.
func toolAvailability(status session.Status) availability {
	var a availability
	groupOf := map[string]int{}
	for _, op := range ops.All() {
		if op.Internal {
			continue
		}
		reason := "no target is open."
		if status.Open {
			reason = status.Terms.Traits.Refusal(op.Name)
		}
		if _, known := groupOf[reason]; !known {
			group := toolGroup{Available: reason == ""}
			if !group.Available {
				group.Reason = &reason
			}
			groupOf[reason], a.Groups = len(a.Groups), append(a.Groups, group)
		}
		group := &a.Groups[groupOf[reason]]
		group.Names = append(group.Names, op.Name)
	}
	return a
}
