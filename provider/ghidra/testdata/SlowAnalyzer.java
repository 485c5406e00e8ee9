/** Its decompiler is frozen until the time limit has sent it SIGTERM. */
public class SlowAnalyzer extends DecompilingAnalyzer {
  public SlowAnalyzer() {
    super("Slow Decompiler", 1, "kill -STOP $0; (until grep -q '^ShdPnd:.*4000$' /proc/$0/status; do sleep 0.05; done; kill -CONT $0) &");
  }
}
