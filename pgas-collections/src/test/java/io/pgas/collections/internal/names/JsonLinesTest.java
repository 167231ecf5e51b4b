package io.pgas.collections.internal.names;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.counter.CounterContents;
import io.pgas.collections.internal.counter.CounterKind;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.queue.QueueKind;
import io.pgas.collections.internal.work.WorkKind;
import java.math.BigDecimal;
import java.net.URI;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonLinesTest {
    private static final Codec<String> JSON =
            Codec.of("json:order", String.class, text -> text.getBytes(UTF_8), bytes -> new String(bytes, UTF_8));
    private static final Codec<URI> LINK = Codec.of(
            "uri(1)", URI.class, uri -> uri.toString().getBytes(UTF_8), bytes -> URI.create(new String(bytes, UTF_8)));
    private static final Codec<Order> ORDERS = Codec.ofRecord(Order.class, LINK);
    private static final Order ORDER = new Order(
            Long.MIN_VALUE,
            null,
            Instant.EPOCH,
            DayOfWeek.MONDAY,
            Optional.empty(),
            Map.of("tea", Arrays.asList(1, null)),
            new Card(new BigDecimal("1.50")),
            URI.create("a"));

    sealed interface Payment {}

    record Card(BigDecimal amount) implements Payment {}

    record Cash() implements Payment {}

    record Order(
            long id,
            String note,
            Instant at,
            DayOfWeek day,
            Optional<Double> tip,
            Map<String, List<Integer>> lines,
            Payment payment,
            URI link) {}

    @Test
    void aRecordIsDecodedFromItsLabelAlone() {
        assertTrue(ORDERS.id().contains("#"), "the id alone would not do");
        assertEquals(
                "{'value':{'id':-9223372036854775808,'note':null,'at':'1970-01-01T00:00:00Z','day':'MONDAY','tip':[],"
                        + "'lines':[['tea',[1,null]]],'payment':{'Card':{'amount':1.50}},'link':{'#base64':'YQ=='}}}",
                line(ORDERS, ORDER));
    }

    @Test
    void scalarsAreExact() {
        assertEquals(
                "{'value':'\\'\\\\\\n\\u001b\\u009b\\ud800\ud83d\ude00'}",
                line(Codec.STRING, "\"\\\n\u001b\u009b\ud800\ud83d\ude00"));
        assertEquals("{'value':'NaN'}", line(Codec.DOUBLE, Double.NaN));
        assertEquals("{'value':-0.0}", line(Codec.DOUBLE, -0.0));
        assertEquals("{'value':true}", line(Codec.BOOLEAN, true));
        assertEquals("{\"value\":-7}", lines(CounterKind.INSTANCE).line(CounterContents.value(-7)));
    }

    @Test
    void whatNoLabelExplainsHasAnotherName() {
        assertEquals("{'valueBase64':''}", line(Codec.BYTES, new byte[0]));
        assertEquals("{'valueBase64':'YQ=='}", line(LINK, URI.create("a")));
        assertEquals(
                "{\"valueBase64\":\"/w==\"}",
                lines(QueueKind.INSTANCE, Codec.STRING).line(Item.of(0, new byte[] {-1})));
    }

    @Test
    void lifetimesAndAttemptsHaveNames() {
        assertEquals(
                "{\"key\":\"\",\"value\":\"\",\"expiresAtMillis\":1005}",
                lines(MapKind.INSTANCE, Codec.STRING, Codec.STRING).line(Item.ofNumbers(0, 1000, 5, 5, 0)));
        assertEquals(
                "{\"value\":\"\",\"attempts\":3,\"deadLetter\":1}",
                lines(WorkKind.INSTANCE, Codec.STRING).line(Item.ofNumbers(0, 3, 0, 1)));
    }

    @Test
    void storedJsonGoesOnOneLineWithItsDigits() {
        assertEquals(
                "{'value':{'a b':[1.10,{},[],-1e400,null],'':'\\''}}",
                line(JSON, "{\n \"a b\": [1.10, {}, [ ], -1e400, null],\"\":\"\\\"\"}\n"));
        String deep = "[".repeat(50_000) + "\"" + "a\\n".repeat(50_000) + "\"" + "]".repeat(50_000);
        assertEquals("{'value':" + deep.replace('"', '\'') + "}", line(JSON, deep));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " ",
                "1 2",
                "01",
                "1,\"key\":2",
                "1}",
                "[1,]",
                "[1}",
                "{\"a\"}",
                "{\"a\":}",
                "{1:2}",
                "[",
                "\"\n\"",
                "\"\\x\"",
                "nul",
                "[1:2]"
            })
    void malformedJsonIsNotPassedOn(String text) {
        assertTrue(line(JSON, text).startsWith("{'valueBase64':"), line(JSON, text));
    }

    @Test
    void aDamagedRecordStillGivesValidJson() {
        JsonLines lines = lines(QueueKind.INSTANCE, ORDERS);
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            byte[] bytes = ORDERS.encode(ORDER);
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            String line = lines.line(Item.of(0, bytes));
            assertTrue(line(JSON, line).startsWith("{'value':"), line);
        }
    }

    /** With apostrophes for quotation marks. */
    private static <T> String line(Codec<T> codec, T value) {
        return lines(QueueKind.INSTANCE, codec)
                .line(Item.of(0, codec.encode(value)))
                .replace('"', '\'');
    }

    private static JsonLines lines(Kind kind, Codec<?>... codecs) {
        return new JsonLines(Descriptor.of(
                "it",
                kind,
                0,
                Placement.on(0),
                Arrays.stream(codecs).map(CodecLabels::of).toList()));
    }
}
