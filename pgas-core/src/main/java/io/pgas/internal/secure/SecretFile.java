package io.pgas.internal.secure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pgas.PgasException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a secret file holds. A <i>plain</i> file is one secret, whatever its bytes are. A <i>list</i> has this form:
 *
 * <pre>
 * pgas secrets 1
 * accept SECRET       any number
 * use SECRET          exactly one
 * end
 * </pre>
 *
 * A SECRET is visible ASCII, or {@code base64:} and any bytes in that encoding. The first line is shorter than any secret, and the
 * last is required, so no part of a list passes for a whole file. What editors add changes nothing: white space at either end, a
 * UTF-8 byte order mark, and in a list blank lines and comments that start with {@code #}.
 */
public record SecretFile(Secrets secrets, boolean isList) {
    private static final int FEWEST_BYTES = 24;
    private static final int MOST_BYTES = 4096;
    private static final int MOST_LIST_BYTES = 32 << 10;
    private static final int MOST_SECRETS = 4;
    private static final String HEADER = "pgas secrets 1";
    private static final String BASE64 = "base64:";

    /** Finds the first line wherever it is and however it is spaced, lest a list with a slip in it be taken for a plain secret. */
    private static final Pattern ANY_HEADER = Pattern.compile("(?i)pgas\\W{1,8}secrets\\W{1,8}\\d");

    private static final Pattern VISIBLE = Pattern.compile("[!-~]+");
    private static final Pattern ENTRY = Pattern.compile("(use|accept) ([!-~]+)");
    private static final String UTF8_MARK = "\u00EF\u00BB\u00BF";

    public static SecretFile read(Path file) {
        // One character for each byte, since a plain secret need not be text.
        String bytes;
        try (InputStream input = Files.newInputStream(file)) {
            bytes = new String(input.readNBytes(MOST_LIST_BYTES + 1), ISO_8859_1);
        } catch (NoSuchFileException missing) {
            throw refuse(file, "does not exist; write one with 'pgas keygen FILE' and copy it to every host");
        } catch (AccessDeniedException denied) {
            throw refuse(file, "may not be read by this user; change its owner or its permissions");
        } catch (IOException failure) {
            throw refuse(file, "cannot be read (" + failure.getMessage() + "); name a file written by 'pgas keygen'");
        }
        boolean isList = ANY_HEADER.matcher(bytes).find();
        int most = isList ? MOST_LIST_BYTES : MOST_BYTES;
        if (bytes.length() > most) {
            throw refuse(file, "has more than " + most + " bytes; name a file written by 'pgas keygen'");
        }
        if (isUtf16(bytes)) {
            throw refuse(file, "was saved as UTF-16, which makes it another secret; save it as UTF-8");
        }
        String text = bytes.startsWith(UTF8_MARK) ? bytes.substring(UTF8_MARK.length()) : bytes;
        return new SecretFile(isList ? parseList(file, text) : Secrets.of(parsePlain(file, text)), isList);
    }

    /** Returns the text of a list. */
    public static String format(Secrets secrets) {
        StringBuilder text = new StringBuilder(HEADER + "\n");
        for (Secret secret : secrets.all()) {
            String plain = new String(secret.material(), ISO_8859_1);
            boolean isLiteral = VISIBLE.matcher(plain).matches() && !plain.startsWith(BASE64);
            text.append(secret.equals(secrets.inUse()) ? "use " : "accept ")
                    .append(isLiteral ? plain : BASE64 + Base64.getEncoder().encodeToString(secret.material()))
                    .append('\n');
        }
        return text + "end\n";
    }

    private static Secret parsePlain(Path file, String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isBlank(text.charAt(start))) {
            start++;
        }
        while (start < end && isBlank(text.charAt(end - 1))) {
            end--;
        }
        return secretOf(file, "", text.substring(start, end).getBytes(ISO_8859_1));
    }

    private static Secrets parseList(Path file, String text) {
        List<String> lines =
                text.lines().map(line -> line.strip().replaceAll("[ \t]+", " ")).toList();
        List<String> content = lines.stream()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .toList();
        if (content.isEmpty() || !content.getFirst().equals(HEADER)) {
            throw refuse(file, "is a list of secrets that does not start with the line '" + HEADER + "'; correct it");
        }
        if (!content.getLast().equals("end")) {
            throw refuse(file, "is a list of secrets whose last line is not 'end'; write or copy all of it again");
        }
        List<Secret> all = new ArrayList<>();
        List<Secret> used = new ArrayList<>();
        for (String line : content.subList(1, content.size() - 1)) {
            String place = " in line " + (lines.indexOf(line) + 1);
            Matcher entry = ENTRY.matcher(line);
            if (!entry.matches()) {
                throw refuse(file, "has neither 'use SECRET' nor 'accept SECRET'" + place + "; correct it");
            }
            Secret secret = secretOf(file, place, decode(file, place, entry.group(2)));
            if (all.contains(secret)) {
                throw refuse(file, "repeats a secret" + place + "; list each once");
            }
            all.add(secret);
            if (entry.group(1).equals("use")) {
                used.add(secret);
            }
        }
        if (used.size() != 1) {
            throw refuse(file, "has " + used.size() + " 'use' lines; give one secret 'use', and the others 'accept'");
        }
        if (all.size() > MOST_SECRETS) {
            throw refuse(file, "has more than " + MOST_SECRETS + " secrets; remove those that nobody uses");
        }
        return new Secrets(all, used.getFirst());
    }

    private static byte[] decode(Path file, String place, String word) {
        try {
            return word.startsWith(BASE64)
                    ? Base64.getDecoder().decode(word.substring(BASE64.length()))
                    : word.getBytes(ISO_8859_1);
        } catch (IllegalArgumentException malformed) {
            throw refuse(file, "has malformed base64" + place + "; copy the file again");
        }
    }

    private static Secret secretOf(Path file, String place, byte[] bytes) {
        if (bytes.length < FEWEST_BYTES) {
            throw refuse(
                    file,
                    "holds " + bytes.length + " bytes" + place + ", and a secret needs " + FEWEST_BYTES
                            + " or more; write one with 'pgas keygen FILE'");
        }
        return new Secret(bytes);
    }

    /** Tells text in which every other byte is zero, which random bytes of this length never are. */
    private static boolean isUtf16(String bytes) {
        long zeros = bytes.chars().filter(each -> each == 0).count();
        return zeros > 0 && zeros >= bytes.length() / 2 - 1;
    }

    private static boolean isBlank(char each) {
        return each == ' ' || each == '\t' || each == '\r' || each == '\n';
    }

    static PgasException refuse(Path file, String reason) {
        return new PgasException("PGAS_SECRET_FILE is " + file + ", which " + reason);
    }
}
