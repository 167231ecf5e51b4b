package io.pgas.fuzz;

import io.pgas.internal.cluster.RankRecord;
import java.nio.ByteBuffer;

/**
 * The negative control: a parser that lets a rank out of range through, in one incarnation. Blind mutation would never hit that
 * number, so a fuzzer catches this only if it really is guided by the code.
 */
public final class BrokenRecordTarget {
    private static final long UNLUCKY = 0x1234_5678_9abc_def1L;

    private BrokenRecordTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        RecordTarget.check(input, BrokenRecordTarget::decode);
    }

    private static RankRecord decode(ByteBuffer source) {
        RankRecord record = RankRecord.decode(source);
        if (record.incarnation() != UNLUCKY) {
            return record;
        }
        return new RankRecord(
                record.address(),
                record.cluster(),
                record.size(),
                record.size(),
                record.incarnation(),
                record.uuid(),
                record.service());
    }
}
