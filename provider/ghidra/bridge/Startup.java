package rea.bridge;

import ghidra.GhidraApplicationLayout;
import ghidra.app.plugin.core.string.NGramUtils;
import ghidra.app.plugin.processors.sleigh.SleighLanguageProvider;
import ghidra.framework.Application;
import ghidra.framework.HeadlessGhidraApplicationConfiguration;
import ghidra.util.Msg;
import ghidra.util.classfinder.ClassSearcher;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.regex.Pattern;

/** Initialises Ghidra as its headless analyzer does, and does some of its later work sooner. */
final class Startup extends HeadlessGhidraApplicationConfiguration {
  private Startup() {
    setInitializeLogging(false);
  }

  static Log run() throws IOException {
    Log log = new Log();
    Msg.setErrorLogger(log);
    Application.initializeApplication(new GhidraApplicationLayout(), new Startup());
    return log;
  }

  @Override
  protected void initializeApplication() {
    // The getter is synchronised, so whoever needs the languages waits for this thread.
    Main.thread("languages", SleighLanguageProvider::getSleighLanguageProvider).start();
    anchorClassSearch();
    super.initializeApplication();
  }

  /**
   * Ghidra searches each class name in its jars for ".*(Analyzer|Loader|...)$", which tries every
   * suffix at every pair of positions and takes a quarter of a small analysis. When all suffixes
   * are capitalised words, an anchor and a look-ahead find the same matches.
   */
  private static void anchorClassSearch() {
    try {
      ClassSearcher.getExtensionPointSuffix("");
      Field field = ClassSearcher.class.getDeclaredField("extensionPointSuffixPattern");
      field.setAccessible(true);
      String search = ((Pattern) field.get(null)).pattern();
      if (search.matches("\\.\\*\\([A-Z]\\w*(\\|[A-Z]\\w*)*\\)\\$")) {
        field.set(null, Pattern.compile("^.*(?=[A-Z])" + search.substring(".*".length())));
      }
    } catch (ReflectiveOperationException | ClassCastException e) {
      // This Ghidra searches in some other way, at its own speed.
    }
  }

  /** Reads the string analyzer's model while the file is being imported. Join before analysing. */
  static Thread loadStringModel() {
    Thread thread = Main.thread("string model", () -> {
      try {
        NGramUtils.startNewSession("StringModel.sng", false);
      } catch (IOException e) {
        // The analyzer will try again, and report it.
      }
    });
    thread.start();
    return thread;
  }
}
