package rea.bridge;

import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressFactory;
import ghidra.program.model.address.AddressOutOfBoundsException;
import ghidra.program.model.address.AddressSpace;
import ghidra.program.model.listing.Program;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Prints and reads addresses: 0x1f in the default space, SPACE:0x1f elsewhere. */
final class Addresses {
  private static final Pattern EXPLICIT = Pattern.compile("(?:([^:]+):)?0[xX](\\p{XDigit}+)");
  private static final Pattern BARE = Pattern.compile("\\p{XDigit}+");
  private static final Map<String, String> PREFIXES = new ConcurrentHashMap<>();

  // A JVM serves one program, so its default space can be known to every caller of format.
  private static volatile AddressSpace defaultSpace;

  private final AddressFactory factory;

  Addresses(Program program) {
    factory = program.getAddressFactory();
    defaultSpace = factory.getDefaultAddressSpace();
  }

  static String format(Address address) {
    return prefix(address.getAddressSpace()) + Long.toHexString(address.getUnsignedOffset());
  }

  /** Prints the exclusive end of a range, which may lie just past its space. */
  static String after(Address last) {
    long end = last.getUnsignedOffset() + 1;
    return prefix(last.getAddressSpace()) + (end == 0 ? "10000000000000000" : Long.toHexString(end));
  }

  private static String prefix(AddressSpace space) {
    if (space.equals(defaultSpace)) {
      return "0x";
    }
    return PREFIXES.computeIfAbsent(space.getName(), name ->
        URLEncoder.encode(name, StandardCharsets.UTF_8)
            .replace("+", "%20").replace("*", "%2A").replace("%7E", "~") + ":0x");
  }

  /** Whether text can only be an address, and never a name. */
  static boolean isExplicit(String text) {
    return EXPLICIT.matcher(text).matches();
  }

  Address parse(String text) throws Refusal {
    Matcher explicit = EXPLICIT.matcher(text);
    boolean isExplicit = explicit.matches();
    if (!isExplicit && !BARE.matcher(text).matches()) {
      throw Refusal.invalid("\"" + text + "\" is not an address. Write one as 0x401000 or EXTERNAL:0x1.");
    }
    AddressSpace space = isExplicit && explicit.group(1) != null ? space(explicit.group(1)) : defaultSpace;
    Address address = at(space, isExplicit ? explicit.group(2) : text);
    if (address == null) {
      throw Refusal.invalid(text + " is too wide for the " + space.getSize() + "-bit space " + space.getName() + ".");
    }
    return address;
  }

  /** Reads hex digits with no prefix; null if text is anything else. */
  Address bare(String text) {
    return BARE.matcher(text).matches() ? at(defaultSpace, text) : null;
  }

  private AddressSpace space(String encoded) throws Refusal {
    String name;
    try {
      name = URLDecoder.decode(encoded.replace("+", "%2B"), StandardCharsets.UTF_8);
    } catch (IllegalArgumentException e) {
      name = encoded;
    }
    AddressSpace space = name.equals(AddressSpace.EXTERNAL_SPACE.getName())
        ? AddressSpace.EXTERNAL_SPACE
        : factory.getAddressSpace(name);
    if (space == null) {
      throw Refusal.invalid("This program has no address space named \"" + name + "\".");
    }
    return space;
  }

  private static Address at(AddressSpace space, String digits) {
    try {
      long offset = Long.parseUnsignedLong(digits, 16);
      Address address = space.getAddressInThisSpaceOnly(offset);
      // Ghidra wraps some offsets that do not fit.
      return address.getUnsignedOffset() == offset ? address : null;
    } catch (NumberFormatException | AddressOutOfBoundsException e) {
      return null;
    }
  }
}
