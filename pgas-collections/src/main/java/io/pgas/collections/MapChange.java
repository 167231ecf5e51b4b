package io.pgas.collections;

/**
 * One change of a {@link GlobalMap}, as its {@linkplain GlobalMap#subscribe(java.util.function.Consumer) subscribers} get it.
 *
 * @param type what has happened to the key
 * @param key the key
 * @param value the new value of a {@link Type#PUT}, and otherwise the last one
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public record MapChange<K, V>(Type type, K key, V value) {
    /** What has happened to a key. */
    public enum Type {
        /** A value was stored, whether or not the key had one, or an equal one. */
        PUT,
        /** The key was removed, or the map cleared. */
        REMOVED,
        /** Its lifetime had ended, and its memory has now been freed. */
        EXPIRED,
        /** It has made room under the map's bound. */
        EVICTED
    }
}
