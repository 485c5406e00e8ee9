package rea.bridge;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.CommentType;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Listing;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.Namespace;
import ghidra.program.model.symbol.SourceType;
import ghidra.program.model.symbol.Symbol;
import ghidra.program.model.symbol.SymbolTable;
import ghidra.program.model.symbol.SymbolUtilities;
import ghidra.util.exception.CancelledException;
import ghidra.util.exception.DuplicateNameException;
import ghidra.util.exception.InvalidInputException;
import ghidra.util.task.TaskMonitor;
import java.util.Map;

/** The three mutations. Each edit is one transaction, which a failure rolls back. */
final class Edits {
  private final Program program;
  private final Addresses addresses;

  Edits(Program program, Addresses addresses) {
    this.program = program;
    this.addresses = addresses;
  }

  JsonObject annotate(Function function, JsonObject parameters, Decompilers decompilers, TaskMonitor monitor)
      throws Refusal, CancelledException {
    if (function.isExternal()) {
      throw Refusal.invalid(function.getName(true) + " is an import, which has no code to annotate.");
    }
    Address entry = function.getEntryPoint();
    Listing listing = program.getListing();
    int transaction = program.startTransaction("annotate");
    boolean done = false;
    try {
      String name = Json.optionalText(parameters, "name");
      if (name != null && !rename(entry, name)) {
        throw Refusal.invalid("Ghidra did not keep the name \"" + name + "\".");
      }
      comment(entry, CommentType.PRE, Json.optionalText(parameters, "comment"));
      comment(entry, CommentType.EOL, Json.optionalText(parameters, "inline_comment"));
      JsonObject reply = Json.object(
          "annotations", Json.object(
              "address", entry,
              "name", function.getName(true),
              "comment", listing.getComment(CommentType.PRE, entry),
              "inline_comment", listing.getComment(CommentType.EOL, entry)),
          "dossier", Dossier.of(function, decompilers, monitor).get("value"),
          "effects", Json.object("scope", "session-analysis-database", "source_bytes_modified", false, "persists_after_close", false));
      done = true;
      return reply;
    } finally {
      program.endTransaction(transaction, done);
    }
  }

  boolean setName(String addressText, String name) throws Refusal {
    Address address = addresses.parse(addressText);
    if (!program.getMemory().contains(address) && Resolver.containing(program, address) == null) {
      throw Refusal.invalid(addressText + " is in no segment, so cannot be named.");
    }
    int transaction = program.startTransaction("name");
    boolean done = false;
    try {
      done = rename(address, name);
      return done;
    } finally {
      program.endTransaction(transaction, done);
    }
  }

  JsonObject setNames(JsonObject names, TaskMonitor monitor) throws CancelledException {
    JsonObject outcomes = new JsonObject();
    for (Map.Entry<String, JsonElement> entry : names.entrySet()) {
      monitor.checkCancelled();
      boolean named;
      try {
        named = setName(entry.getKey(), entry.getValue().getAsString());
      } catch (Refusal e) {
        named = false;
      }
      outcomes.addProperty(entry.getKey(), named);
    }
    return outcomes;
  }

  /** Reports whether the name reads back. */
  private boolean rename(Address address, String given) throws Refusal {
    SymbolTable symbols = program.getSymbolTable();
    Symbol primary = symbols.getPrimarySymbol(address);
    Namespace namespace = primary == null || primary.isDynamic() ? program.getGlobalNamespace() : primary.getParentNamespace();
    String prefix = namespace.getName(true) + Namespace.DELIMITER;
    String name = checked(!namespace.isGlobal() && given.startsWith(prefix) ? given.substring(prefix.length()) : given);
    try {
      SymbolUtilities.validateName(name);
      // An address cannot hold one name twice, so a secondary label gives its name up.
      for (Symbol other : symbols.getSymbols(address)) {
        if (!other.isPrimary() && other.getName().equals(name) && other.getParentNamespace().equals(namespace)) {
          other.delete();
        }
      }
      if (primary == null || primary.isDynamic()) {
        symbols.createLabel(address, name, namespace, SourceType.USER_DEFINED).setPrimary();
      } else {
        primary.setName(name, SourceType.USER_DEFINED);
      }
    } catch (InvalidInputException | DuplicateNameException e) {
      throw Refusal.invalid("Ghidra refused the name \"" + given + "\": " + e.getMessage());
    }
    Symbol named = symbols.getPrimarySymbol(address);
    return named != null && named.getName().equals(name);
  }

  private void comment(Address address, CommentType type, String text) throws Refusal {
    if (text != null) {
      program.getListing().setComment(address, type, text.isEmpty() ? null : checked(text));
    }
  }

  private static String checked(String text) throws Refusal {
    if (text.indexOf('\0') >= 0 || !Json.unicode(text).equals(text)) {
      throw Refusal.invalid("Names and comments cannot hold NUL or an unpaired surrogate.");
    }
    return text;
  }
}
