package rea.bridge;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Shares one program among clients, and decides when the process ends: as soon as it has no client,
 * unless it is a registered worker whose program is open and that was used lately.
 */
final class Server {
  interface Answers {
    JsonElement handle(String operation, JsonObject parameters, TaskMonitor monitor) throws Refusal, CancelledException;

    /** Makes use of the first pause, so that the next question is answered sooner. */
    default void warmUp() throws Refusal, CancelledException {}
  }

  private static final Path SOCKET = Path.of("socket");
  private static final Duration IDLE_LIMIT = Duration.ofMillis(Long.getLong("rea.idle.ms"));
  private static final Duration TICK = Duration.ofMillis(500);

  /** The file that names our scratch folder for as long as we are wanted; null unless a worker. */
  private final Path registration;
  private final Progress progress = new Progress();
  private final CompletableFuture<Job> job = new CompletableFuture<>();
  private final CountDownLatch opened = new CountDownLatch(1);
  private final List<Client> clients = new ArrayList<>();

  private volatile Answers operations;
  private volatile JsonObject ready;
  private volatile long lastUsed;

  Server(Path registration) {
    this.registration = registration;
  }

  Progress progress() {
    return progress;
  }

  void submit(Job submitted) {
    job.complete(submitted);
  }

  Job awaitJob() {
    return job.join();
  }

  synchronized void attach(InputStream in, OutputStream out) {
    Client client = new Client(this, in, out);
    clients.add(client);
    Main.thread("requests", client::read).start();
    Main.thread("progress", () -> greet(client)).start();
  }

  synchronized void detach(Client client) {
    clients.remove(client);
    lastUsed = System.nanoTime();
    exitIfUnwanted();
  }

  /** A worker that cannot bind its socket still serves the command that started it. */
  void listen() {
    if (registration == null) {
      return;
    }
    Main.thread("accept", () -> {
      try (var listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
        // A relative name fits a socket address however long the folder's path is.
        listener.bind(UnixDomainSocketAddress.of(SOCKET));
        while (true) {
          SocketChannel channel = listener.accept();
          attach(Channels.newInputStream(channel), Channels.newOutputStream(channel));
        }
      } catch (IOException e) {
        e.printStackTrace();
        SOCKET.toFile().delete();
      }
    }).start();
  }

  /**
   * Keeps talking, so that a client can tell a busy process from a frozen one. Each client has a
   * thread for this, so one that has stopped reading holds up nobody.
   */
  private void greet(Client client) {
    try {
      while (ready == null) {
        Progress.Status now = progress.status();
        if (!client.tell("progress", Json.object("phase", now.phase(), "text", now.text())) || !tellAlive(client)) {
          return;
        }
        opened.await(200, TimeUnit.MILLISECONDS);
      }
      client.tell("ready", ready);
      while (tellAlive(client)) {
        Thread.sleep(TICK);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static boolean tellAlive(Client client) {
    return client.tell("alive", Json.object("heap_bytes", Runtime.getRuntime().totalMemory()));
  }

  /** Answers questions about the program until the process ends. */
  void serve(Answers answers, JsonObject readiness) throws InterruptedException {
    operations = answers;
    lastUsed = System.nanoTime();
    ready = readiness;
    opened.countDown();
    boolean choresDue = true;
    while (true) {
      Thread.sleep(TICK);
      exitIfUnwanted();
      if (choresDue && idleFor(TICK) && !busy()) {
        choresDue = false;
        Main.thread("chores", () -> {
          warmUp();
          ClassArchive.write();
        }).start();
      }
    }
  }

  private void warmUp() {
    try {
      operations.warmUp();
    } catch (Refusal | CancelledException | Decompilers.Lost e) {
      // Whoever asks about that function will be told.
    }
  }

  JsonElement handle(String operation, JsonObject parameters, TaskMonitor monitor)
      throws Refusal, CancelledException {
    try {
      monitor.checkCancelled();
      return operations.handle(operation, parameters, monitor);
    } finally {
      lastUsed = System.nanoTime();
    }
  }

  /** Tells every client why the program cannot be opened, and ends the process. */
  synchronized void fail(Throwable cause) {
    try {
      JsonObject failure = Failure.of(cause);
      Thread farewell = Main.thread("farewell", () -> clients.forEach(c -> c.tell("fatal", failure)));
      farewell.start();
      farewell.join(Duration.ofSeconds(2));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      Exit.now(1);
    }
  }

  private synchronized boolean busy() {
    return clients.stream().anyMatch(Client::busy);
  }

  private boolean idleFor(Duration time) {
    return System.nanoTime() - lastUsed >= time.toNanos();
  }

  private synchronized void exitIfUnwanted() {
    if (clients.isEmpty() && (ready == null || !reachable() || idleFor(IDLE_LIMIT))) {
      Exit.now(0);
    }
  }

  private boolean reachable() {
    try {
      return registration != null && Files.exists(SOCKET) &&
        Files.isSameFile(Path.of(Files.readString(registration)), Exit.SCRATCH);
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }
}
