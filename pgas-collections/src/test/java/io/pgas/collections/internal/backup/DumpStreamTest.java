package io.pgas.collections.internal.backup;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Placement;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class DumpStreamTest {
    private static final Descriptor MAP = Descriptor.of("m", MapKind.INSTANCE, 0, Placement.on(0), List.of("k"));

    /** Users' backups have this form, so it must stay readable. */
    @Test
    void version1HasTheseBytes() {
        assertEquals(
                "7067617364756d70000000010000000000000009b0b172a9"
                        + "01000000000000000001010000000000000000000000016d01000000016bacf938fc"
                        + "0200000000000000010000000000010100000002020354fec370"
                        + "0330e10a6b"
                        + "059ff39e1e",
                HexFormat.of().formatHex(stream(Item.entry(new byte[] {1}, new byte[] {2, 3}))));
    }

    @Test
    void anItemWithNumbersThatThisReleaseDoesNotKnowIsNotLoadedWithoutThem() throws IOException {
        byte[] later = stream(new Item(0, new byte[] {1}, new byte[] {2}, new long[] {1234}));
        DumpStream.Reader reader = new DumpStream.Reader(new ByteArrayInputStream(later), "it");
        DumpSink nowhere = new DumpStream.Writer(OutputStream.nullOutputStream(), 1);
        String refusal = assertThrows(PgasException.class, () -> reader.readInto(nowhere))
                .getMessage();
        assertTrue(refusal.startsWith("it was written by a later release"), refusal);
    }

    @Test
    void theFuzzersSeedsAreAcceptedAndSurviveAnyOneByteChanged() throws IOException {
        for (byte[] seed : BackupTarget.seeds()) {
            assertTrue(BackupTarget.accepts(seed));
            for (int index = 0; index < seed.length; index++) {
                byte[] changed = seed.clone();
                changed[index] ^= (byte) (index % 2 == 0 ? 0x80 : 1);
                BackupTarget.accepts(changed);
            }
        }
    }

    private static byte[] stream(Item item) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DumpStream.Writer writer = new DumpStream.Writer(bytes, 9);
        writer.begin(MAP);
        writer.items(0, List.of(item));
        writer.end(true);
        writer.finish();
        return bytes.toByteArray();
    }
}
