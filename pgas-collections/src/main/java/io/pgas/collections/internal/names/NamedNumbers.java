package io.pgas.collections.internal.names;

import java.util.Map;

/** {@link Contents} whose items' numbers have names, for {@link JsonLines}. Those of other kinds are shown as they are. */
public interface NamedNumbers {
    /** Names an item's numbers, in a fixed order. Those that mean nothing to people may be left out. */
    Map<String, Long> describe(Item item);
}
