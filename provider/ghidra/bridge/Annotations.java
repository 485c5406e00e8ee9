package rea.bridge;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import ghidra.util.datastruct.LRUMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The annotations that a request is to be answered under. Facts are grouped by their address, as Go spells and orders it. */
record Annotations(String digest, List<Entry> declarations, Map<String, List<Entry>> facts) {
  /** The Go side's annotations.Entry. body is a type, or a declaration. */
  record Entry(String id, String kind, String variable, String value, JsonObject body) {}

  static final Annotations NONE = new Annotations("", List.of(), Map.of());

  private static final int RECENT_SETS = 4;
  private static final Map<String, Annotations> RECENT = Collections.synchronizedMap(new LRUMap<>(RECENT_SETS));

  /** A request names its annotations by their digest. If that is refused, it comes again with the entries. */
  static Annotations of(JsonObject parameters) throws Refusal {
    String digest = Json.optionalText(parameters, "annotations");
    if (digest == null) {
      return NONE;
    }
    Annotations known = RECENT.get(digest);
    if (known != null) {
      return known;
    }
    if (!parameters.has("annotation_entries")) {
      throw new Refusal("unknown_annotations", "the annotations have not been sent");
    }
    Annotations read = new Annotations(digest, new ArrayList<>(), new LinkedHashMap<>());
    for (JsonElement element : parameters.getAsJsonArray("annotation_entries")) {
      JsonObject json = element.getAsJsonObject();
      String address = Json.optionalText(json, "address");
      Entry entry = new Entry(Json.text(json, "id"), Json.text(json, "kind"), Json.optionalText(json, "variable"),
          Json.optionalText(json, "value"), json.getAsJsonObject(address == null ? "declaration" : "type"));
      (address == null ? read.declarations : read.facts.computeIfAbsent(address, any -> new ArrayList<>())).add(entry);
    }
    RECENT.put(digest, read);
    return read;
  }
}
