package rea.bridge;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.nio.file.Path;

/**
 * Runs Ghidra for one program. The working directory is a private scratch folder, and standard
 * input and output are the first client. A worker is also given the path of its registration, and
 * accepts more clients on a socket.
 */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    // Ghidra and its scripts print; nothing but the wire may reach standard output.
    System.setOut(System.err);
    Server server = new Server(args.length > 0 ? Path.of(args[0]) : null);
    try {
      server.attach(new FileInputStream(FileDescriptor.in), new FileOutputStream(FileDescriptor.out));
      server.listen();
      Log log = Startup.run();
      Job job = server.awaitJob();
      if (job.atlas() != null) {
        server.serve(new OnDemand(job.atlas(), server.progress()), Json.object());
      } else {
        Importer.Opened opened = new Importer(job, log, server.progress()).open();
        server.serve(new Operations(opened.program(), opened.source()), Json.object("analyzed", opened.analyzed(), "gaps", opened.gaps()));
      }
    } catch (Throwable t) {
      // Returning would leave Ghidra's non-daemon threads running for ever.
      server.fail(t);
    }
  }

  static Thread thread(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    return thread;
  }
}
