package io.pgas.testing;

import java.util.List;
import java.util.Map;

/** Which routes the ranks of a cluster take to each other, as the settings that choose them. */
public record Layout(String name, Map<String, String> environment) {
    /** Every rank maps every other's heap. */
    public static final Layout SHM = new Layout("shm", Map.of("PGAS_TRANSPORT", "shm"));

    /** All traffic between ranks goes through Aeron. */
    public static final Layout AERON = new Layout("aeron", Map.of("PGAS_TRANSPORT", "aeron"));

    /** No setting: the ranks choose. */
    public static final Layout AUTO = new Layout("auto", Map.of());

    /** Returns {@code count} blocks of ranks: mapped within one, Aeron between them. */
    public static Layout hosts(int count) {
        return new Layout(count + " hosts", Map.of("PGAS_HOSTS", Integer.toString(count)));
    }

    /** Returns shared memory, Aeron and two hosts, for {@code @MethodSource("io.pgas.testing.Layout#all")}. */
    public static List<Layout> all() {
        return List.of(SHM, AERON, hosts(2));
    }

    @Override
    public String toString() {
        return name;
    }
}
