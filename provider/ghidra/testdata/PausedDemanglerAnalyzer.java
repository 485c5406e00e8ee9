public class PausedDemanglerAnalyzer extends DemanglerMishap {
  public PausedDemanglerAnalyzer() {
    super("Paused Demangler", "kill -STOP $0; (/bin/sleep 6; kill -CONT $0) &");
  }
}
