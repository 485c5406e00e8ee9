package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import ghidra.program.model.address.Address;
import java.util.HexFormat;
import java.util.Locale;

/** Builds replies and reads parameters. */
final class Json {
  private Json() {}

  /** Takes keys and values in turn. */
  static JsonObject object(Object... members) {
    return with(new JsonObject(), members);
  }

  static JsonObject with(JsonObject object, Object... members) {
    for (int i = 0; i < members.length; i += 2) {
      object.add((String) members[i], of(members[i + 1]));
    }
    return object;
  }

  static <T> JsonArray array(Iterable<T> items, java.util.function.Function<T, ?> shape) {
    JsonArray array = new JsonArray();
    for (T item : items) {
      array.add(of(shape.apply(item)));
    }
    return array;
  }

  static JsonElement of(Object value) {
    return switch (value) {
      case null -> JsonNull.INSTANCE;
      case String text -> new JsonPrimitive(unicode(text));
      case Boolean flag -> new JsonPrimitive(flag);
      case Number number -> new JsonPrimitive(number);
      case JsonElement element -> element;
      case Address address -> new JsonPrimitive(Addresses.format(address));
      case byte[] bytes -> new JsonPrimitive(HexFormat.of().formatHex(bytes));
      case Enum<?> constant -> new JsonPrimitive(constant.name().toLowerCase(Locale.ROOT));
      case Iterable<?> items -> array(items, item -> item);
      default -> throw new IllegalArgumentException("no JSON form for " + value.getClass());
    };
  }

  /** Replaces unpaired surrogates, which a binary's UTF-16 can hold and JSON cannot. */
  static String unicode(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        StringBuilder valid = new StringBuilder();
        text.codePoints().forEach(c -> valid.appendCodePoint(c >= 0xd800 && c <= 0xdfff ? 0xfffd : c));
        return valid.toString();
      }
    }
    return text;
  }

  static JsonElement required(JsonObject parameters, String name) throws Refusal {
    JsonElement value = parameters.get(name);
    if (value == null || value.isJsonNull()) {
      throw Refusal.invalid("The argument \"" + name + "\" is required.");
    }
    return value;
  }

  static String text(JsonObject parameters, String name) throws Refusal {
    return required(parameters, name).getAsString();
  }

  static String optionalText(JsonObject parameters, String name) {
    JsonElement value = parameters.get(name);
    return value == null || value.isJsonNull() ? null : value.getAsString();
  }
}
