package io.pgas.collections;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.RouteKind;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How the collections compare the values of a codec that is not canonical. */
class DecodedEqualityTest {
    private final Versioned older = new Versioned('1');
    private final Versioned newer = new Versioned('2');
    private final Versioned third = new Versioned('3');

    /** Writes its version before the text. Its next decoding can run a rival's step, between a comparison's read and write. */
    private static final class Versioned implements Codec<String> {
        private final char version;
        private Runnable rival = () -> {};

        Versioned(char version) {
            this.version = version;
        }

        @Override
        public String id() {
            return "versioned";
        }

        @Override
        public Class<String> type() {
            return String.class;
        }

        @Override
        public boolean isCanonical() {
            return false;
        }

        @Override
        public byte[] encode(String value) {
            return STRING.encode(version + value);
        }

        @Override
        public String decode(byte[] bytes) {
            Runnable step = rival;
            rival = () -> {};
            step.run();
            String text = STRING.decode(bytes).substring(1);
            if (text.equals("unreadable")) {
                throw new IllegalArgumentException(text);
            }
            return text;
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void everyComparisonIsOfDecodedValuesAndAtomic(RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(2, route)) {
            cluster.run(pgas -> {
                if (pgas.rank() == 0) {
                    Function<Versioned, Map<String, String>> maps =
                            codec -> GlobalMap.open(pgas, "map", Codec.STRING, codec);
                    checkMap(maps);
                    checkMapRaces(maps);
                    checkElements(codec -> GlobalList.open(pgas, "list", codec));
                    checkElements(codec ->
                            GlobalQueue.builder(pgas, "queue", codec).home(1).open());
                }
                pgas.barrier();
            });
        }
    }

    @Test
    void itIsRefusedForKeysAlsoInsideARecord() {
        record Note(Optional<List<String>> lines) {}
        record Tags(Set<String> tags) {}
        record Index(Map<String, Long> counts) {}
        record Names(Map<Long, String> names) {}
        assertTrue(Codec.ofRecord(Note.class).isCanonical());
        assertFalse(Codec.ofRecord(Names.class, older).isCanonical());
        assertNotForKeys(() -> Codec.ofRecord(Tags.class, older));
        assertNotForKeys(() -> Codec.ofRecord(Index.class, older));
        try (Pgas pgas = Pgas.join(PgasConfig.builder().build())) {
            assertNotForKeys(() -> GlobalMap.open(pgas, "map", older, Codec.LONG));
            assertNotForKeys(() -> GlobalMap.open(pgas, "map", Codec.ofRecord(Note.class, older), Codec.LONG));
            assertTrue(GlobalMap.open(pgas, "map", Codec.LONG, Codec.LONG).isEmpty(), "the name is still free");
        }
    }

    private void checkMap(Function<Versioned, Map<String, String>> open) {
        Map<String, String> old = open.apply(older);
        Map<String, String> map = open.apply(newer);
        old.putAll(Map.of("a", "1", "b", "2", "c", "3", "d", "4", "e", "unreadable"));
        assertTrue(map.containsValue("1"));
        assertFalse(map.containsValue("5"));
        assertTrue(map.entrySet().contains(Map.entry("a", "1")));
        assertFalse(map.entrySet().contains(Map.entry("a", "2")));
        assertFalse(map.remove("a", "2"));
        assertFalse(map.remove("e", "2"));
        assertFalse(map.replace("absent", "1", "2"));
        assertFalse(map.replace("b", "1", "5"));
        assertTrue(map.remove("a", "1"));
        assertTrue(map.replace("b", "2", "5"));
        assertTrue(map.values().remove("3"));
        assertTrue(map.entrySet().remove(Map.entry("d", "4")));
        map.keySet().remove("e");
        assertEquals(Map.of("b", "5"), old);
    }

    private void checkMapRaces(Function<Versioned, Map<String, String>> open) {
        Map<String, String> old = open.apply(older);
        Map<String, String> map = open.apply(newer);
        old.put("key", "1");
        newer.rival = () -> old.put("key", "changed");
        assertFalse(map.replace("key", "1", "2"));
        assertEquals("changed", old.get("key"));

        newer.rival = () -> open.apply(third).put("key", "changed");
        assertTrue(map.remove("key", "changed"), "the value was equal throughout");
        assertFalse(old.containsKey("key"));
    }

    private void checkElements(Function<Versioned, Collection<String>> open) {
        Collection<String> old = open.apply(older);
        Collection<String> elements = open.apply(newer);
        old.add("unreadable");
        old.addAll(Collections.nCopies(40, "before"));
        old.add("a");
        assertTrue(elements.contains("a"));
        assertFalse(elements.contains("b"));
        assertFalse(elements.remove("b"));
        assertTrue(elements.remove("a"));
        assertEquals(41, old.size());
        old.clear();

        old.add("a");
        newer.rival = () -> assertTrue(old.remove("a"));
        assertFalse(elements.remove("a"), "only one caller removes an element");

        old.add("a");
        newer.rival = () -> {
            open.apply(third).add("a");
            old.addAll(List.of("between", "a"));
            old.remove("a");
        };
        assertTrue(elements.remove("a"), "there was one throughout");
        assertEquals(List.of("between", "a"), List.copyOf(old), "the first one goes, whatever its bytes");
    }

    private static void assertNotForKeys(Executable action) {
        String message = assertThrows(IllegalArgumentException.class, action).toString();
        assertTrue(message.contains("is not canonical") && message.contains("use a canonical codec"), message);
    }
}
