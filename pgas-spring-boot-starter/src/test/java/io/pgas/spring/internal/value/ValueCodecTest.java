package io.pgas.spring.internal.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.spring.Contexts;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.springframework.security.authentication.InternalAuthenticationServiceException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.web.servlet.FlashMap;

/** A class whose name ends in 2 is the next version of the one that ends in 1. */
class ValueCodecTest {
    record Box<T>(T content, Optional<String> label) {}

    record Item1(String name, long dropped) {}

    record Item2(int added, String name) {}

    static class Plain1 {
        String name;
        long dropped;
    }

    static class Plain2 {
        String added = "default";
        String name;
    }

    @SuppressWarnings("serial")
    static class Serial1 implements Serializable {
        String name;
        long dropped;
    }

    @SuppressWarnings("serial")
    static class Serial2 implements Serializable {
        String added;
        String name;
    }

    static class Declared1 implements Serializable {
        private static final long serialVersionUID = 1;
    }

    static class Declared2 implements Serializable {
        private static final long serialVersionUID = 2;
    }

    record Retyped1(String value) {}

    record Retyped2(long value) {}

    static class Node {
        final List<Node> neighbours = new ArrayList<>();
    }

    static class NeedsArguments {
        NeedsArguments(int unused) {}
    }

    private final ValueCodec codec = Contexts.codec("io.pgas.spring");

    @Test
    void valuesComeBackWithTheirExactTypes() {
        Item1 item = new Item1("hat", 1);
        for (Object value : List.of(
                1L,
                new BigDecimal("1.10"),
                ZonedDateTime.now(ZoneId.of("Europe/Paris")),
                Map.of(1L, Set.of(item)),
                new TreeMap<>(Map.of(2, 'c')).keySet(),
                new ArrayList<>(List.of(1, 2, 3)).subList(0, 2),
                new ConcurrentHashMap<>(Map.of(1, 2)),
                EnumSet.of(DayOfWeek.MONDAY),
                new Box<>(List.of(item, item), Optional.of("label")),
                new Box<>(null, Optional.empty()))) {
            assertEquals(value, codec.decode(codec.encode(value)));
        }
        assertThat((Item1[]) codec.decode(codec.encode(new Item1[] {item}))).containsExactly(item);
    }

    @Test
    void whatSpringKeepsInSessionsIsAllowed() {
        UserDetails user = User.withUsername("ada").password("").roles("ADMIN").build();
        var context = new SecurityContextImpl(
                UsernamePasswordAuthenticationToken.authenticated(user, null, user.getAuthorities()));
        FlashMap flash = new FlashMap();
        flash.setTargetRequestPath("/done");
        flash.addTargetRequestParam("page", "2");
        ValueCodec bare = Contexts.codec();
        assertEquals(context, bare.decode(bare.encode(context)));
        assertEquals(flash, bare.decode(bare.encode(flash)));
        var failure = new InternalAuthenticationServiceException("no database", new IOException("refused"));
        assertThat((Throwable) bare.decode(bare.encode(failure))).hasMessage("no database");
    }

    @Test
    void versionsMayAddAndRemoveFields() {
        assertEquals(new Item2(0, "hat"), codec.decode(asNextVersion(new Item1("hat", 5), "Item")));
        Plain1 plain = new Plain1();
        plain.name = "hat";
        Plain2 nextPlain = (Plain2) codec.decode(asNextVersion(plain, "Plain"));
        assertEquals(List.of("hat", "default"), List.of(nextPlain.name, nextPlain.added));
        Serial1 serial = new Serial1();
        serial.name = "hat";
        Serial2 nextSerial = (Serial2) codec.decode(asNextVersion(serial, "Serial"));
        assertEquals(Arrays.asList("hat", null), Arrays.asList(nextSerial.name, nextSerial.added));
    }

    @Test
    void anotherDeclaredVersionOrTypeIsUnreadable() {
        assertThrows(IllegalArgumentException.class, () -> codec.decode(asNextVersion(new Declared1(), "Declared")));
        assertThrows(IllegalArgumentException.class, () -> codec.decode(asNextVersion(new Retyped1("1"), "Retyped")));
    }

    @Test
    void aClassOutsideTheAllowedOnesIsNeitherStoredNorLoaded() {
        List<String> asked = new ArrayList<>();
        ClassLoader watching = new ClassLoader(getClass().getClassLoader()) {
            @Override
            public Class<?> loadClass(String name) throws ClassNotFoundException {
                asked.add(name);
                return super.loadClass(name);
            }
        };
        ValueCodec other = new ValueCodec(new AllowedClasses(List.of("io.pgas.spr"), watching));
        for (Object value : List.of(new Serial1(), new Item1("", 0), new Serial1[0], Serial1.class)) {
            assertThatThrownBy(() -> other.encode(value)).hasMessageContaining("pgas.allowed-packages");
            assertThatThrownBy(() -> other.decode(codec.encode(value))).hasMessageContaining("pgas.allowed-packages");
        }
        assertFalse(asked.isEmpty());
        assertThat(asked).noneMatch(name -> name.contains("ValueCodecTest"));
    }

    @Test
    void whatWouldNotComeBackWholeIsRefused() {
        Node node = new Node();
        node.neighbours.add(node);
        assertThatThrownBy(() -> codec.encode(node)).hasMessageContaining("must be Serializable");
        assertThatThrownBy(() -> codec.encode(new NeedsArguments(1))).hasMessageContaining("make it a record");
        assertThatThrownBy(() -> codec.encode(List.of(1).stream())).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void damagedBytesAreReadOrRefusedButNeverCrash() {
        byte[] bytes = codec.encode(new ArrayList<>(List.of(new Item1("hat", 1), new Serial1(), new long[3])));
        Random random = new Random(1);
        int refused = 0;
        for (int index = 0; index < bytes.length; index++) {
            byte[] damaged = bytes.clone();
            damaged[index] = (byte) (index % 2 == 0 ? 0x7f : random.nextInt());
            try {
                codec.decode(damaged);
            } catch (IllegalArgumentException expected) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(bytes.length / 2);
    }

    private byte[] asNextVersion(Object value, String name) {
        return new String(codec.encode(value), ISO_8859_1)
                .replace(name + 1, name + 2)
                .getBytes(ISO_8859_1);
    }
}
