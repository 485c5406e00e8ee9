package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** search_strings and search_procedures. */
final class TextSearch {
  private TextSearch() {}

  static JsonArray run(Memo<List<Inventory.Row>> rows, JsonObject parameters, TaskMonitor monitor)
      throws Refusal, CancelledException {
    boolean regex = Json.text(parameters, "mode").equals("regex");
    int flags = regex ? 0 : Pattern.LITERAL;
    if (!Json.required(parameters, "case_sensitive").getAsBoolean()) {
      flags |= Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE;
    }
    JsonArray matches = new JsonArray();
    try {
      Matcher matcher = Pattern.compile(Json.text(parameters, "pattern"), flags).matcher("");
      for (Inventory.Row row : rows.get(monitor)) {
        monitor.checkCancelled();
        if (matcher.reset(regex ? new Cancellable(row.value(), monitor) : row.value()).find()) {
          matches.add(Json.object("address", row.address(), "value", row.value()));
        }
      }
    } catch (PatternSyntaxException e) {
      throw Refusal.invalid("The pattern is not a Java regular expression: " + e.getDescription() + ".");
    } catch (StackOverflowError e) {
      throw new Refusal("resource_constraint", "The regular expression ran out of stack on a long value.");
    } catch (CancellationException e) {
      throw new CancelledException();
    }
    return matches;
  }

  /** Lets a match that backtracks without end be cancelled. */
  private record Cancellable(String text, TaskMonitor monitor) implements CharSequence {
    @Override
    public char charAt(int index) {
      if (monitor.isCancelled()) {
        throw new CancellationException();
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.subSequence(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
