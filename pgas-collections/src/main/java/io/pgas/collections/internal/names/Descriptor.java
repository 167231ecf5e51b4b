package io.pgas.collections.internal.names;

import io.pgas.collections.Codec;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What a name stands for. It never changes, and is stored and sent in this form:
 *
 * <pre>
 * kind:1 | format:4 | id:8 | parameter:8 | first rank:4 | ranks:4 | number of codecs:4 | name | codec labels
 * </pre>
 *
 * @param id random: tells this structure from earlier and later ones of its name, and seeds its hash
 * @param parameter whatever else the kind fixes at creation, such as a capacity
 * @param codecLabels see {@link CodecLabels}
 */
public record Descriptor(
        String name, Kind kind, int format, long id, long parameter, Placement placement, List<String> codecLabels) {
    private static final int FIXED_BYTES = 1 + 4 * Integer.BYTES + 2 * Long.BYTES;

    static Descriptor read(ByteBuffer from) {
        Kind kind = Wire.getConstant(from, Kind.values());
        int format = Wire.getInt(from);
        long id = Wire.getLong(from);
        long parameter = Wire.getLong(from);
        Placement placement = new Placement(Wire.getInt(from), Wire.getInt(from));
        int codecs = Wire.getInt(from);
        String name = Codec.STRING.decode(Wire.getBytes(from));
        List<String> codecLabels = new ArrayList<>();
        while (codecLabels.size() < codecs) {
            codecLabels.add(Codec.STRING.decode(Wire.getBytes(from)));
        }
        return new Descriptor(name, kind, format, id, parameter, placement, List.copyOf(codecLabels));
    }

    byte[] toBytes() {
        List<byte[]> texts = new ArrayList<>();
        texts.add(Codec.STRING.encode(name));
        codecLabels.forEach(label -> texts.add(Codec.STRING.encode(label)));
        ByteBuffer into = Wire.allocate(
                FIXED_BYTES + texts.stream().mapToInt(Wire::sizeOf).sum());
        Wire.putConstant(into, kind).putInt(format).putLong(id).putLong(parameter);
        into.putInt(placement.firstRank()).putInt(placement.ranks()).putInt(codecLabels.size());
        texts.forEach(text -> Wire.putBytes(into, text));
        return into.array();
    }

    public List<String> codecIds() {
        return codecLabels.stream().map(CodecLabels::id).toList();
    }

    /** Tells whether this release knows how the structure is laid out. */
    public boolean isReadable() {
        return format == kind.format();
    }

    Descriptor withId(long newId) {
        return new Descriptor(name, kind, format, newId, parameter, placement, codecLabels);
    }

    /** Refuses to be opened as another kind, in another format or with other codecs. */
    void requireFits(Descriptor wanted) {
        if (kind != wanted.kind) {
            throw new IllegalArgumentException("\"" + name + "\" is a " + kind + ", not a " + wanted.kind
                    + "; choose another name, or destroy the " + kind);
        }
        if (format != wanted.format) {
            throw new IllegalArgumentException(this + " is stored in format " + format
                    + ", but this release reads format " + wanted.format + "; run the release that created it");
        }
        if (!codecIds().equals(wanted.codecIds())) {
            throw new IllegalArgumentException(this + " was created with the codecs " + describeCodecs() + ", not "
                    + wanted.describeCodecs() + "; open it with those, or choose another name");
        }
    }

    private List<String> describeCodecs() {
        return codecLabels.stream().map(CodecLabels::describe).toList();
    }

    @Override
    public String toString() {
        return "the " + kind + " \"" + name + "\"";
    }
}
