package rea.bridge;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;

/** Makes JSON-RPC's error objects. */
final class Failure {
  private static final int REFUSED = 1;
  private static final int INTERNAL_ERROR = -32603;

  private Failure() {}

  private static JsonObject of(int code, String reason, String message, JsonElement details) {
    return Json.object("code", code, "message", message, "data", Json.object("reason", reason, "details", details));
  }

  static JsonObject refused(Refusal refusal) {
    return of(REFUSED, refusal.code, refusal.getMessage(), refusal.data);
  }

  static JsonObject cancelled() {
    return of(INTERNAL_ERROR, "cancelled", "the request was cancelled", null);
  }

  static JsonObject of(Throwable thrown) {
    if (thrown instanceof Importer.Rejected rejected) {
      return of(INTERNAL_ERROR, rejected.code, rejected.getMessage(), null);
    }
    thrown.printStackTrace();
    Throwable root = thrown;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String message = root == thrown ? root.toString() : thrown.getMessage() + ": " + root;
    return of(INTERNAL_ERROR, "exception", message, null);
  }
}
