package rea.bridge;

import java.io.IOException;

import ghidra.GhidraApplicationLayout;
import ghidra.framework.Application;
import ghidra.framework.HeadlessGhidraApplicationConfiguration;
import ghidra.util.Msg;

/** Initialises Ghidra as its headless analyzer does. */
final class Startup {
  private Startup() {
  }

  static Log run() throws IOException {
    Log log = new Log();
    Msg.setErrorLogger(log);
    var configuration = new HeadlessGhidraApplicationConfiguration();
    configuration.setInitializeLogging(false);
    Application.initializeApplication(new GhidraApplicationLayout(), configuration);
    return log;
  }
}
