package rea.bridge;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Which program to open, as the Go side's type of the same name spells it. With no file, the
 * database is already in the scratch folder, or else the job has an atlas in its place.
 */
record Job(String file, String debugFile, JsonObject source, String language, String compiler, String entryPoint,
    List<String> starts, boolean readOnly, Map<Long, Byte> storedBytes,
    List<String> disabledAnalyzers, boolean scripts, boolean watchable, JsonObject atlas) {

  // By hand, since the Gson of Ghidra 12.0 cannot fill a record.
  static Job of(JsonObject job) {
    List<String> disabled = new ArrayList<>();
    job.getAsJsonArray("disabledAnalyzers").forEach(name -> disabled.add(name.getAsString()));
    List<String> starts = new ArrayList<>();
    if (job.has("starts")) {
      job.getAsJsonArray("starts").forEach(start -> starts.add(start.getAsString()));
    }
    Map<Long, Byte> storedBytes = new TreeMap<>();
    if (job.has("mends")) {
      for (JsonElement mend : job.getAsJsonArray("mends")) {
        storedBytes.put(mend.getAsJsonObject().get("offset").getAsLong(), (byte) mend.getAsJsonObject().get("stored").getAsInt());
      }
    }
    return new Job(Json.optionalText(job, "file"), Json.optionalText(job, "debugFile"),
      job.getAsJsonObject("source"), Json.optionalText(job, "language"),
      Json.optionalText(job, "compiler"), Json.optionalText(job, "entryPoint"), starts, job.has("readOnly"), storedBytes,
      disabled, job.get("scripts").getAsBoolean(),
      job.get("watchable").getAsBoolean(), job.getAsJsonObject("atlas"));
  }
}
