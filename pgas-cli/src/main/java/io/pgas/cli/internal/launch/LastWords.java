package io.pgas.cli.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgas.RankUnavailableException;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a rank's standard error says of why it failed, and of whether another rank's loss led to it. */
final class LastWords {
    private static final int MAX_LENGTH = 1000;
    private static final Pattern UNCAUGHT = Pattern.compile("Exception in thread \"(.*?)\" (.+)");
    private static final Pattern LOST_RANK =
            Pattern.compile(Pattern.quote(RankUnavailableException.class.getName()) + ": rank (\\d{1,4})\\b");

    /** A rank that closes a window out of turn is most likely on its way out with an exception of its own. */
    private static final Pattern CLOSING_RANK = Pattern.compile(" while rank (\\d{1,4}) called close\\(\\) on window");

    private String summary = "";
    private OptionalInt lostRank = OptionalInt.empty();
    private boolean uncaught;
    private boolean mainThrew;
    private boolean inSummarizedTrace;

    synchronized void read(byte[] lines, int length) {
        new String(lines, 0, length, UTF_8).lines().forEach(this::read);
    }

    /** Returns the exception that ended the main thread, else the last uncaught one, else the last line, or nothing. */
    synchronized String summary() {
        return summary;
    }

    /** Returns the rank whose loss the {@link #summary} or one of its causes reports. */
    synchronized OptionalInt lostRank() {
        return lostRank;
    }

    private void read(String wholeLine) {
        // Frames and suppressed exceptions are indented.
        if (wholeLine.isBlank() || wholeLine.startsWith("\t")) {
            return;
        }
        String line = wholeLine.length() > MAX_LENGTH ? wholeLine.substring(0, MAX_LENGTH) + "..." : wholeLine;
        Matcher exception = UNCAUGHT.matcher(line);
        if (line.startsWith("Caused by: ")) {
            if (inSummarizedTrace && lostRank.isEmpty()) {
                lostRank = lostRankIn(line);
            }
        } else if (exception.find()) {
            inSummarizedTrace = !mainThrew;
            if (!mainThrew) {
                uncaught = true;
                mainThrew = exception.group(1).equals("main");
                summarize(exception.group(2));
            }
        } else if (!uncaught) {
            inSummarizedTrace = true;
            summarize(line.strip());
        }
    }

    private void summarize(String line) {
        summary = line;
        lostRank = lostRankIn(line);
    }

    private static OptionalInt lostRankIn(String line) {
        return Stream.of(LOST_RANK, CLOSING_RANK)
                .map(pattern -> pattern.matcher(line))
                .filter(Matcher::find)
                .mapToInt(found -> Integer.parseInt(found.group(1)))
                .findFirst();
    }
}
