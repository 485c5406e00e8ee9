package rea.bridge;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;

/** An error as it goes over the wire. */
final class Failure {
  private Failure() {}

  static JsonObject of(String code, String message, JsonElement data) {
    return Json.object("code", code, "message", message, "data", data);
  }

  static JsonObject of(Throwable thrown) {
    if (thrown instanceof Importer.Rejected rejected) {
      return of(rejected.code, rejected.getMessage(), null);
    }
    thrown.printStackTrace();
    Throwable root = thrown;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String message = root == thrown ? root.toString() : thrown.getMessage() + ": " + root;
    return of("exception", message, null);
  }
}
