package rea.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import ghidra.util.task.TaskMonitorAdapter;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** One connection. The Go side's wire.go describes the messages. */
final class Client {
  private static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> Main.thread("request", task));

  private final Server server;
  private final InputStream in;
  private final OutputStream out;
  private final Map<Long, TaskMonitor> running = new ConcurrentHashMap<>();

  Client(Server server, InputStream in, OutputStream out) {
    this.server = server;
    this.in = in;
    this.out = out;
  }

  boolean busy() {
    return !running.isEmpty();
  }

  /** Reads messages until the other side goes, which cancels whatever it had asked. */
  void read() {
    try (var lines = new BufferedReader(new InputStreamReader(in, UTF_8))) {
      for (String line; (line = lines.readLine()) != null;) {
        String[] parts = line.split(" ", 3);
        receive(parts[0], Long.parseLong(parts[1]), parts[2]);
      }
    } catch (IOException e) {
      // A reset connection is one more way to leave.
    } catch (RuntimeException | Error e) {
      server.fail(e);
    } finally {
      server.detach(this);
      running.values().forEach(TaskMonitor::cancel);
    }
  }

  private void receive(String kind, long id, String body) {
    switch (kind) {
      case "open" -> server.submit(Job.of(JsonParser.parseString(body).getAsJsonObject()));
      case "stop" -> Exit.now(0);
      case "cancel" -> {
        TaskMonitor monitor = running.get(id);
        if (monitor != null) {
          THREADS.execute(monitor::cancel);
        }
      }
      default -> {
        TaskMonitor monitor = new TaskMonitorAdapter(true);
        running.put(id, monitor);
        THREADS.execute(() -> answer(id, kind, body, monitor));
      }
    }
  }

  private void answer(long id, String operation, String body, TaskMonitor monitor) {
    try {
      JsonObject parameters = JsonParser.parseString(body).getAsJsonObject();
      JsonElement result = server.handle(operation, parameters, monitor);
      // Many of Ghidra's calls return what they have so far when they are cancelled.
      monitor.checkCancelled();
      send("result", id, result);
    } catch (Refusal refusal) {
      send("refusal", id, Failure.of(refusal.code, refusal.getMessage(), refusal.data));
    } catch (CancelledException e) {
      send("failure", id, Failure.of("cancelled", "the request was cancelled", null));
    } catch (Throwable t) {
      send("failure", id, Failure.of(t));
    } finally {
      running.remove(id);
    }
  }

  /** Returns false once the other side has gone. */
  boolean send(String kind, long id, JsonElement body) {
    byte[] line = (kind + " " + id + " " + body + "\n").getBytes(UTF_8);
    try {
      synchronized (this) {
        out.write(line);
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
