package rea.bridge;

import com.google.gson.JsonElement;

/** An error as it goes over the wire. */
record Failure(String code, String message, JsonElement data) {
  static Failure of(Throwable thrown) {
    if (thrown instanceof Importer.Rejected rejected) {
      return new Failure(rejected.code, rejected.getMessage(), null);
    }
    thrown.printStackTrace();
    Throwable root = thrown;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String message = root == thrown ? root.toString() : thrown.getMessage() + ": " + root;
    return new Failure(root instanceof OutOfMemoryError ? "out_of_memory" : "exception", message, null);
  }
}
