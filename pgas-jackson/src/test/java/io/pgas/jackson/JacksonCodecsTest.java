package io.pgas.jackson;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.DefaultTyping;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;

class JacksonCodecsTest {
    private static final Codec<OldOrder> OLD = JacksonCodecs.of("order", OldOrder.class);
    private static final Codec<NewOrder> NEW = JacksonCodecs.of("order", NewOrder.class);

    enum OldState {
        OPEN,
        @JsonEnumDefaultValue
        UNKNOWN
    }

    enum NewState {
        OPEN,
        HELD
    }

    record OldOrder(String item, OldState state, boolean dropped) {}

    record NewOrder(NewState state, String item, int count, Optional<String> note) {}

    /** Has no {@code equals}. */
    static final class PlainOrder {
        public @Nullable String item;
        public int count = 1;
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    sealed interface Event {}

    record Paid(BigDecimal sum, Instant at, OffsetDateTime local, ZonedDateTime zoned) implements Event {}

    record Batch(Set<Event> events) implements Event {}

    record Page<T>(List<T> pageItems) {}

    sealed interface Unnamed {}

    record Only(int value) implements Unnamed {}

    record ById(@JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) Object value) {}

    record ByShortId(
            @JsonTypeInfo(use = JsonTypeInfo.Id.MINIMAL_CLASS)
            Unnamed value) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    sealed interface Outer {}

    record Inner(Class<?> type) implements Outer {}

    @Test
    void theIdAndTheBytesNeverChange() {
        assertEquals("json:order", OLD.id());
        assertEquals(
                "{\"item\":\"é\",\"state\":\"OPEN\",\"dropped\":true}",
                new String(OLD.encode(new OldOrder("é", OldState.OPEN, true)), UTF_8));
    }

    @Test
    void versionsReadAndCompareEachOthersEntries() {
        var written = new OldOrder("tea", OldState.OPEN, true);
        var read = new NewOrder(NewState.OPEN, "tea", 0, Optional.empty());
        try (Pgas pgas = Pgas.join(PgasConfig.builder().build())) {
            var older = GlobalMap.open(pgas, "orders", Codec.STRING, OLD);
            var newer = GlobalMap.open(pgas, "orders", Codec.STRING, NEW);
            older.putAll(Map.of("a", written, "b", written, "c", written));
            assertEquals(read, newer.get("a"));
            assertTrue(newer.remove("a", newer.get("a")));
            assertTrue(newer.replace("b", read, new NewOrder(NewState.HELD, "tea", 2, Optional.of("soon"))));
            assertEquals(new OldOrder("tea", OldState.UNKNOWN, false), older.get("b"));
            assertFalse(older.remove("b", written));
            assertTrue(older.remove("b", older.get("b")));

            var plain = GlobalMap.open(pgas, "orders", Codec.STRING, JacksonCodecs.of("order", PlainOrder.class));
            assertFalse(plain.remove("c", new PlainOrder()));
            assertTrue(plain.remove("c", plain.get("c")));

            GlobalQueue.open(pgas, "queue", OLD).add(written);
            assertTrue(GlobalQueue.open(pgas, "queue", NEW).remove(read));
            assertRefused("not canonical", () -> GlobalMap.open(pgas, "keys", OLD, Codec.STRING));
        }
    }

    @Test
    void genericSealedAndRecursiveTypesComeBackEqual() {
        var zoned = ZonedDateTime.parse("2025-10-26T02:30:00.000000001+01:00[Europe/Paris]");
        var paid = new Paid(new BigDecimal("1.10"), zoned.toInstant(), zoned.toOffsetDateTime(), zoned);
        Page<Event> page = new Page<>(List.of(paid, new Batch(Set.of(paid))));
        Codec<Page<Event>> codec = JacksonCodecs.of(
                "page",
                new TypeReference<Page<Event>>() {},
                builder -> builder.propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE));
        assertEquals(page, codec.decode(codec.encode(page)));
        assertTrue(new String(codec.encode(page), UTF_8).startsWith("{\"page_items\":[{\"@type\":"));
        assertRefused("deploy the readers", () -> codec.decode(json("{'page_items':[{'@type':'java.io.File'}]}")));
    }

    @Test
    void theDataCannotNameAClass() {
        String reason = "no class is loaded";
        assertRefused(reason, () -> JacksonCodecs.of("it", ById.class));
        assertRefused(reason, () -> JacksonCodecs.of("it", ByShortId.class));
        assertRefused(reason, () -> JacksonCodecs.of("it", Inner.class));
        assertRefused(reason, () -> JacksonCodecs.of("it", JavaType.class));
        assertRefused(reason, () -> JacksonCodecs.of("it", new TypeReference<Map<Class<?>, String>>() {}));
        assertRefused(reason, () -> JacksonCodecs.of("it", Outer.class).encode(new Inner(String.class)));

        var anything = BasicPolymorphicTypeValidator.builder()
                .allowIfBaseType(Object.class)
                .build();
        Codec<Object> codec = JacksonCodecs.of(
                "it",
                new TypeReference<Object>() {},
                builder -> builder.activateDefaultTyping(anything, DefaultTyping.JAVA_LANG_OBJECT));
        assertEquals(List.of("java.io.File", "name"), codec.decode(json("['java.io.File','name']")));
    }

    @Test
    void badInputIsRefusedWithARemedy() {
        assertRefused("blank", () -> JacksonCodecs.of(" ", String.class));
        assertRefused("its box", () -> JacksonCodecs.of("it", int.class));
        assertRefused("TypeReference", () -> JacksonCodecs.of("it", List.class));
        assertRefused(
                "@JsonTypeInfo", () -> JacksonCodecs.of("it", Unnamed.class).encode(new Only(1)));
        for (String damaged : List.of("", "null", "{", "{} {}", "[]", "{'count':'many'}", "{'state':'LOST'}")) {
            assertRefused("damaged", () -> NEW.decode(json(damaged)));
        }
        Codec<Object> any = JacksonCodecs.of("it", Object.class);
        assertRefused("nesting depth", () -> any.decode(json("[".repeat(100_000))));
        List<Object> cycle = new ArrayList<>();
        cycle.add(List.of(cycle));
        assertRefused("contain itself", () -> any.encode(cycle));
    }

    private static byte[] json(String text) {
        return text.replace('\'', '"').getBytes(UTF_8);
    }

    private static void assertRefused(String reason, Executable action) {
        String message = assertThrows(IllegalArgumentException.class, action).toString();
        assertTrue(message.contains(reason), message);
    }
}
