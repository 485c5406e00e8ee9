package rea.bridge;

import com.google.gson.JsonElement;

/** A request that cannot be answered. The session survives it. */
@SuppressWarnings("serial")
final class Refusal extends Exception {
  /** One of the codes that the Go side's refusal.go words. */
  final String code;

  /** What Go needs to word the error; may be null. */
  final JsonElement data;

  Refusal(String code, String message, JsonElement data) {
    super(Json.unicode(message), null, false, false);
    this.code = code;
    this.data = data;
  }

  Refusal(String code, String message) {
    this(code, message, null);
  }

  static Refusal invalid(String message) {
    return new Refusal("invalid_request", message);
  }
}
