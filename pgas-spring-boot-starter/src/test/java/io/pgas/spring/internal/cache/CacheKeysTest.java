package io.pgas.spring.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.cache.interceptor.SimpleKey;

class CacheKeysTest {
    record User(long id) {}

    record Order(long id) {}

    @Test
    void keysThatDifferAreSpeltDifferently() {
        Stream<Object> keys = Stream.of(
                1,
                1L,
                "1",
                '1',
                (short) 1,
                1.0,
                1f,
                BigDecimal.ONE,
                new BigDecimal("1.0"),
                "null",
                DayOfWeek.MONDAY,
                "MONDAY",
                LocalDate.EPOCH,
                "1970-01-01",
                new User(1),
                new Order(1),
                List.of(1),
                Set.of(1),
                Optional.of(1),
                Map.of(1, 2),
                Map.of(2, 1),
                SimpleKey.EMPTY,
                new SimpleKey((Object) null),
                new SimpleKey("a,b", "c"),
                new SimpleKey("a", "b,c"),
                new SimpleKey("a','b"),
                new SimpleKey("a", "b"),
                new SimpleKey(new int[] {1}, 2),
                new SimpleKey(1, new int[] {2}));
        assertThat(keys.map(CacheKeys::of)).doesNotHaveDuplicates();
    }

    @Test
    void equalKeysAreSpeltAlikeAndAsBefore() {
        assertEquals(
                CacheKeys.of(new LinkedHashSet<>(List.of(1, 2))), CacheKeys.of(new LinkedHashSet<>(List.of(2, 1))));
        assertEquals(CacheKeys.of(Map.of(1, 2, 3, 4)), CacheKeys.of(new TreeMap<>(Map.of(1, 2, 3, 4)).reversed()));
        // Another spelling would keep one release from evicting what the other has cached.
        assertEquals(
                "Key('it''s',7L,[LocalDate'1970-01-01'],null)",
                CacheKeys.of(new SimpleKey("it's", 7L, List.of(LocalDate.EPOCH), null)));
    }

    @Test
    void aKeyThatNoOtherProcessCouldEqualIsRefused() {
        assertThatThrownBy(() -> CacheKeys.of(new SimpleKey(1, this)))
                .hasMessageContainingAll("CacheKeysTest", "key =");
        List<Object> circle = new ArrayList<>();
        circle.add(List.of(circle));
        assertThatThrownBy(() -> CacheKeys.of(circle)).hasMessageContaining("contains itself");
    }
}
