public class SoundAnalyzer extends DecompilingAnalyzer {
  public SoundAnalyzer() {
    super("Sound Decompiler", 3600, "true");
  }
}
