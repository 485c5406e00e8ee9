public class SegfaultAnalyzer extends DecompilingAnalyzer {
  public SegfaultAnalyzer() {
    super("Crashing Decompiler", 3600, "kill -SEGV $0");
  }
}
