package rea.bridge;

import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.List;

/**
 * Which program to open, as the Go side's type of the same name spells it. With no file, the
 * database is already in the scratch folder.
 */
record Job(String file, JsonObject source, String language, String compiler, String entryPoint,
    List<String> disabledAnalyzers, boolean scripts, boolean watchable) {

  // By hand, since the Gson of Ghidra 12.0 cannot fill a record.
  static Job of(JsonObject job) {
    List<String> disabled = new ArrayList<>();
    job.getAsJsonArray("disabledAnalyzers").forEach(name -> disabled.add(name.getAsString()));
    return new Job(Json.optionalText(job, "file"), job.getAsJsonObject("source"), Json.optionalText(job, "language"),
      Json.optionalText(job, "compiler"), Json.optionalText(job, "entryPoint"), disabled, job.get("scripts").getAsBoolean(),
      job.get("watchable").getAsBoolean());
  }
}
