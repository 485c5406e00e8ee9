/** Its decompiler is paused for longer than its time limit. */
public class PausedAnalyzer extends DecompilingAnalyzer {
  public PausedAnalyzer() {
    super("Paused Decompiler", 1, "kill -STOP $0; (/bin/sleep 4; kill -CONT $0) &");
  }
}
