/** Its decompiler gets the signal that Ghidra itself uses, from elsewhere. */
public class TerminatedAnalyzer extends DecompilingAnalyzer {
  public TerminatedAnalyzer() {
    super("Terminated Decompiler", 3600, "kill -TERM $0");
  }
}
