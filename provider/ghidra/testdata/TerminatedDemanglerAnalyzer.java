public class TerminatedDemanglerAnalyzer extends DemanglerMishap {
  public TerminatedDemanglerAnalyzer() {
    super("Terminated Demangler", "kill -TERM $0");
  }
}
