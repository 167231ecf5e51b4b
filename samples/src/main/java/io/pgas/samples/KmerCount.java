package io.pgas.samples;

import io.pgas.Pgas;
import io.pgas.collections.BufferedAdder;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * Counts the k-mers, the stretches of k letters, in DNA sequences: the ranks share out the files and add into one map.
 *
 * <p>Only the forward strand counts, in any letter case. A letter outside ACGT, or the end of a record, breaks a k-mer.
 */
public final class KmerCount {
    private static final String USAGE = "usage: kmer-count -k K FILE..., with K from 1 to 9999";
    private static final String TOTAL = "total";
    private static final int COMMONEST = 10;

    /** Ranks that read the same file take turns with this many k-mers. */
    private static final int BLOCK = 4096;

    private record Count(String kmer, long times) {
        static final Comparator<Count> COMMONEST_FIRST =
                Comparator.comparingLong(Count::times).reversed().thenComparing(Count::kmer);
    }

    private final Pgas pgas;
    private final int length;
    private final GlobalMap<String, Long> counts;
    private final GlobalMap<String, Long> totals;
    private final GlobalQueue<Count> candidates;
    private final GlobalQueue<String> problems;

    private KmerCount(Pgas pgas, int length) {
        this.pgas = pgas;
        this.length = length;
        counts = GlobalMap.open(pgas, "k-mer counts", Codec.STRING, Codec.LONG);
        totals = GlobalMap.open(pgas, "k-mer totals", Codec.STRING, Codec.LONG);
        candidates = GlobalQueue.open(pgas, "k-mer candidates", Codec.ofRecord(Count.class));
        problems = GlobalQueue.open(pgas, "k-mer problems", Codec.STRING);
    }

    /** Runs one rank. Rank 0 prints the result, or exits with status 1 if a file could not be read. */
    public static void main(String[] arguments) {
        List<String> files = new ArrayList<>(List.of(arguments));
        int option = files.indexOf("-k");
        String length = option < 0 || option + 1 == files.size() ? "" : files.remove(option + 1);
        files.remove("-k");
        if (!length.matches("[1-9]\\d{0,3}")
                || files.isEmpty()
                || files.stream().anyMatch(file -> file.startsWith("-"))) {
            System.err.println(
                    arguments.length == 0 ? USAGE : "cannot use " + String.join(" ", arguments) + "; " + USAGE);
            System.exit(2);
        }
        boolean succeeded;
        try (Pgas pgas = Pgas.join()) {
            succeeded = new KmerCount(pgas, Integer.parseInt(length)).run(files);
        }
        if (!succeeded) {
            System.exit(1);
        }
    }

    private boolean run(List<String> files) {
        try (var _ = ProgressLine.start(pgas.rank() == 0, () -> totals.getOrDefault(TOTAL, 0L), "k-mers counted")) {
            countOwnShare(files);
            pgas.barrier();
        }
        candidates.addAll(commonestOf(counts.localEntrySet()));
        pgas.barrier();
        return pgas.rank() != 0 || report();
    }

    /** Deals the files out to teams of ranks. With fewer files than ranks, a team's members all read a file and split it. */
    private void countOwnShare(List<String> files) {
        int teams = Math.min(files.size(), pgas.size());
        int team = pgas.rank() % teams;
        for (int index = 0; index < files.size() && problems.isEmpty(); index++) {
            String file = files.get(index);
            if (isStream(file)) {
                if (pgas.rank() == 0) {
                    count(file, 0, 1);
                }
            } else if (index % teams == team) {
                count(file, pgas.rank() / teams, Math.ceilDiv(pgas.size() - team, teams));
            }
        }
    }

    /** A pipe can be read only once, and standard input only by rank 0. */
    private static boolean isStream(String file) {
        Path path = Path.of(file);
        return path.equals(Path.of("/dev/stdin")) || (Files.exists(path) && !Files.isRegularFile(path));
    }

    private void count(String file, int member, int members) {
        try (BufferedAdder<String> adder = counts.bufferedAdder()) {
            var window = new Window(adder, member, members);
            SequenceFile.read(new FileInputStream(file), window);
            window.publishTotal();
        } catch (IOException failure) {
            String reason = String.valueOf(failure.getMessage());
            problems.add("cannot read " + (reason.startsWith(file) ? reason : file + ": " + reason));
        }
    }

    private static List<Count> commonestOf(Iterable<Map.Entry<String, Long>> entries) {
        TreeSet<Count> commonest = new TreeSet<>(Count.COMMONEST_FIRST);
        for (Map.Entry<String, Long> entry : entries) {
            commonest.add(new Count(entry.getKey(), entry.getValue()));
            if (commonest.size() > COMMONEST) {
                commonest.removeLast();
            }
        }
        return List.copyOf(commonest);
    }

    private boolean report() {
        if (!problems.isEmpty()) {
            problems.stream().distinct().forEach(System.err::println);
            return false;
        }
        System.out.println("total " + totals.getOrDefault(TOTAL, 0L));
        System.out.println("distinct " + counts.mappingCount());
        candidates.stream()
                .sorted(Count.COMMONEST_FIRST)
                .limit(COMMONEST)
                .forEach(count -> System.out.println(count.kmer() + " " + count.times()));
        return true;
    }

    /** Slides over one file's sequences, and counts this member's blocks of k-mers. */
    private final class Window implements SequenceFile.Listener {
        private final BufferedAdder<String> adder;
        private final int member;
        private final int members;
        private final StringBuilder unbroken = new StringBuilder();
        private long seen;
        private long unpublished;

        Window(BufferedAdder<String> adder, int member, int members) {
            this.adder = adder;
            this.member = member;
            this.members = members;
        }

        @Override
        public void startRecord() {
            unbroken.setLength(0);
        }

        @Override
        public void addLetters(String letters) {
            for (int index = 0; index < letters.length(); index++) {
                char letter = Character.toUpperCase(letters.charAt(index));
                if ("ACGT".indexOf(letter) >= 0) {
                    extend(letter);
                } else if (letter != ' ' && letter != '\t') {
                    unbroken.setLength(0);
                }
            }
        }

        void publishTotal() {
            totals.addAndGet(TOTAL, unpublished);
            unpublished = 0;
        }

        private void extend(char letter) {
            if (unbroken.length() == length + BLOCK) {
                unbroken.delete(0, BLOCK);
            }
            unbroken.append(letter);
            if (unbroken.length() >= length && seen++ / BLOCK % members == member) {
                adder.add(unbroken.substring(unbroken.length() - length), 1);
                if (++unpublished == 16 * BLOCK) {
                    publishTotal();
                }
            }
        }
    }
}
