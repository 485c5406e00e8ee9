package rea.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import ghidra.util.task.TaskMonitorAdapter;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** One JSON-RPC connection. The Go side's wire.go describes the messages. */
final class Client {
  private static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> Main.thread("request", task));

  private final Server server;
  private final InputStream in;
  private final OutputStream out;
  private final Map<Long, TaskMonitor> running = new ConcurrentHashMap<>();

  Client(Server server, InputStream in, OutputStream out) {
    this.server = server;
    this.in = in;
    this.out = new BufferedOutputStream(out, 64 << 10);
  }

  boolean busy() {
    return !running.isEmpty();
  }

  /** Reads messages until the other side goes, which cancels whatever it had asked. */
  void read() {
    try (var lines = new BufferedReader(new InputStreamReader(in, UTF_8))) {
      for (String line; (line = lines.readLine()) != null;) {
        receive(JsonParser.parseString(line).getAsJsonObject());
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

  private void receive(JsonObject message) {
    String method = message.get("method").getAsString();
    JsonObject params = message.getAsJsonObject("params");
    switch (method) {
      case "open" -> server.submit(Job.of(params));
      case "stop" -> Exit.now(0);
      case "cancel" -> {
        TaskMonitor monitor = running.get(params.get("id").getAsLong());
        if (monitor != null) {
          THREADS.execute(monitor::cancel);
        }
      }
      default -> {
        long id = message.get("id").getAsLong();
        TaskMonitor monitor = new TaskMonitorAdapter(true);
        running.put(id, monitor);
        THREADS.execute(() -> answer(id, method, params, monitor));
      }
    }
  }

  private void answer(long id, String operation, JsonObject parameters, TaskMonitor monitor) {
    try {
      JsonElement result = server.handle(operation, parameters, monitor);
      // Many of Ghidra's calls return what they have so far when they are cancelled.
      monitor.checkCancelled();
      send("id", id, "result", result);
    } catch (Refusal refusal) {
      send("id", id, "error", Failure.refused(refusal));
    } catch (CancelledException e) {
      send("id", id, "error", Failure.cancelled());
    } catch (Throwable t) {
      send("id", id, "error", Failure.of(t));
    } finally {
      running.remove(id);
    }
  }

  /** Sends a notification. Returns false once the other side has gone. */
  boolean tell(String method, JsonObject params) {
    return send("method", method, "params", params);
  }

  private boolean send(Object... members) {
    byte[] text = Json.with(Json.object("jsonrpc", "2.0"), members).toString().getBytes(UTF_8);
    try {
      synchronized (this) {
        out.write(text);
        out.write('\n');
        out.flush();
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
