package ghidra

import (
	"os"
	"sync"

	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
)

// ID is the provider's id.
const ID = "ghidra"

// Options configure a Provider. With the zero value nothing about a target outlives its Analysis.
type Options struct {
	// Store keeps analysed programs. Nil is ephemeral.
	Store *store.Store
	// Workers lets Ghidra keep running for later processes. It needs a Store.
	Workers bool
	// Getenv supplies the settings. Nil is os.Getenv.
	Getenv func(name string) string
}

// Provider is the Ghidra adapter. It looks for Ghidra once, when it is first used.
type Provider struct {
	store   *store.Store
	workers bool
	env     environment
	survey  func() survey

	// Tests replace these, so that what is installed on the machine does not matter.
	usualGhidra, usualJava []string
}

var (
	_ session.Provider  = (*Provider)(nil)
	_ session.Predictor = (*Provider)(nil)
	_ session.Examiner  = (*Provider)(nil)
)

// New returns a Provider. It touches no file.
func New(options Options) *Provider {
	p := &Provider{store: options.Store, workers: options.Workers && options.Store != nil, env: options.Getenv}
	if p.env == nil {
		p.env = os.Getenv
	}
	p.usualGhidra, p.usualJava = usualGhidraFolders(p.env), usualJavaFolders(p.env)
	p.survey = sync.OnceValue(p.inspect)
	return p
}

// setup is everything that starting Ghidra needs from this machine.
type setup struct {
	*installation
	java       jdk
	bridge     func() string // the digest of its source
	extensions []extension
	env        environment
}

// Describe reports on the installation. It starts no process.
func (p *Provider) Describe() session.Description {
	found := p.survey()
	return session.Description{Provider: identity(found.version), Traits: traits(), Installed: found.installed, Checks: found.checks}
}

// Homes returns the folders of the Ghidra and the JDK that the provider would use.
func (p *Provider) Homes() (ghidra, java string, err error) {
	found := p.survey()
	if err := found.err(); err != nil {
		return "", "", err
	}
	return found.setup.dir, found.setup.java.home, nil
}

// Bind commits to a profile for the target. Ghidra starts with the first call.
func (p *Provider) Bind(t target.Target) (session.Analysis, error) {
	go func() { bridgeDigest(); outlineVersion() }() // ready once the installation has been read
	l, engine, build, err := p.newLauncher(t)
	if err != nil {
		return nil, err
	}
	committed, err := newProfile(p.survey().version, t, l.settings, engine)
	if err != nil {
		return nil, err
	}
	return newAnalysis(l, session.Terms{Profile: committed, Traits: traits(), AppliesAnnotations: true, Build: build}, p.workers), nil
}

// newLauncher also identifies the engine. The fingerprint of the build is empty if nothing may be kept.
func (p *Provider) newLauncher(t target.Target) (_ *launcher, engine engineFacts, build string, _ error) {
	found := p.survey()
	if err := found.err(); err != nil {
		return nil, engine, "", err
	}
	if t.Format == "" { // only its digest is known
		return nil, engine, "", t.NeedBytes()
	}
	chosen, err := readSettings(p.env)
	if err != nil {
		return nil, engine, "", err
	}
	toolStore := p.store
	if toolStore == nil {
		if toolStore, err = store.Open(p.env, nil); err != nil {
			return nil, engine, "", err
		}
	}
	architecture := t.Processor()
	if chosen.language != "" {
		architecture = "" // the language may be any processor's
	}
	engine, copyID := found.setup.identify(toolStore, architecture)
	if p.store != nil {
		build = found.setup.build(engine)
	}
	return &launcher{setup: found.setup, settings: chosen, target: t, store: p.store, toolStore: toolStore, copyID: copyID}, engine, build, nil
}

// Predict returns this adapter's terms under the Ghidra that a saved profile describes.
func (p *Provider) Predict(t target.Target, saved profile.Profile) (session.Terms, error) {
	chosen, err := readSettings(p.env)
	if err != nil {
		return session.Terms{}, err
	}
	committed, err := newProfile(saved.Provider.Version, t, chosen, InstallationOf(saved).engineFacts)
	return session.Terms{Profile: committed, Traits: traits()}, err
}
