package io.pgas.collections.internal.names;

import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Output;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What a name stands for. It never changes, and is stored and sent in this form:
 *
 * <pre>
 * kind:1 | format:4 | id:8 | origin:8 | parameter:8 | first rank:4 | ranks:4 | number of codecs:4 | name | codec labels
 * </pre>
 *
 * @param id random: tells this structure from earlier and later ones of its name, and seeds its hash
 * @param origin the id of the backup from which it was restored, or 0
 * @param parameter whatever else the kind fixes at creation, such as a capacity
 * @param codecLabels see {@link CodecLabels}
 */
public record Descriptor(
        String name,
        Kind kind,
        int format,
        long id,
        long origin,
        long parameter,
        Placement placement,
        List<String> codecLabels) {
    static final Form<Descriptor> FORM = new Form<>(Descriptor::write, Descriptor::read);

    /** The longest name, in chars. */
    public static final int MAX_NAME_LENGTH = 255;

    /** Describes a structure in the format that this release stores, which has no id yet. */
    public static Descriptor of(String name, Kind kind, long parameter, Placement placement, List<String> codecLabels) {
        return new Descriptor(name, kind, kind.format(), 0, 0, parameter, placement, codecLabels);
    }

    private static Descriptor read(ByteBuffer from) {
        Wire.require(from.hasRemaining(), "a descriptor's length");
        Kind kind = Kind.of(Byte.toUnsignedInt(from.get()));
        int format = Wire.getInt(from);
        long id = Wire.getLong(from);
        long origin = Wire.getLong(from);
        long parameter = Wire.getLong(from);
        Placement placement = new Placement(Wire.getInt(from), Wire.getInt(from));
        int codecs = Wire.getInt(from);
        String name = Form.TEXT.read(from);
        List<String> codecLabels = new ArrayList<>();
        while (codecLabels.size() < codecs) {
            codecLabels.add(Form.TEXT.read(from));
        }
        return new Descriptor(name, kind, format, id, origin, parameter, placement, List.copyOf(codecLabels));
    }

    private static void write(Output out, Descriptor it) {
        out.putByte(it.kind.code())
                .putInt(it.format)
                .putLong(it.id)
                .putLong(it.origin)
                .putLong(it.parameter);
        out.putInt(it.placement.firstRank()).putInt(it.placement.ranks()).putInt(it.codecLabels.size());
        out.put(Form.TEXT, it.name);
        it.codecLabels.forEach(label -> out.put(Form.TEXT, label));
    }

    public List<String> codecIds() {
        return codecLabels.stream().map(CodecLabels::id).toList();
    }

    /** Tells whether this release knows how the structure is laid out. */
    public boolean isReadable() {
        return format == kind.format();
    }

    public Descriptor withId(long newId) {
        return new Descriptor(name, kind, format, newId, origin, parameter, placement, codecLabels);
    }

    public Descriptor withOrigin(long backup) {
        return new Descriptor(name, kind, format, id, backup, parameter, placement, codecLabels);
    }

    public Descriptor placed(Placement where, long newParameter) {
        return new Descriptor(name, kind, format, id, origin, newParameter, where, codecLabels);
    }

    /** Refuses to be opened as another kind, in another format or with other codecs. */
    void requireFits(Descriptor wanted) {
        if (!kind.equals(wanted.kind)) {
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
