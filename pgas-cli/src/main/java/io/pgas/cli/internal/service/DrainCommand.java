package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.cli.internal.syntax.UsageException;
import io.pgas.internal.config.Settings;
import io.pgas.internal.ordered.Survey;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Has a replicated service move every shard off one holder, and remove it from the voters. */
public final class DrainCommand implements Command {
    private static final Duration PAUSE = Duration.ofMillis(250);

    @Override
    public Syntax syntax() {
        return ServiceOptions.addTo(new Syntax(
                        "pgas drain",
                        "Empties a holder that has joined a replicated service, and removes it.",
                        "It takes a rank's or a client's settings, and returns when the holder can be stopped for good.",
                        "The draining goes on if this command is interrupted."))
                .option("--timeout TIME", "How long to wait for a rank, or for a majority of the voters (default: 5s).")
                .operand("RANK", "A holder whose rank is PGAS_SIZE or more. It need not be running.");
    }

    @Override
    public int run(Arguments arguments) throws InterruptedException {
        List<String> operands = arguments.operands();
        UsageException.unless(
                operands.size() == 1 && operands.getFirst().matches("\\d{1,4}"),
                "give one rank, after the options, as in: pgas drain 3");
        int rank = Integer.parseInt(operands.getFirst());
        Settings settings = ServiceOptions.client(arguments);
        try (RunningRank client = Startup.join(settings)) {
            if (client.structures().equals(client)) {
                throw new PgasException(
                        "this service keeps one copy, so its ranks are fixed; move it with 'pgas backup' and 'pgas restore'");
            }
            if (rank < client.size()) {
                throw new PgasException(
                        "rank " + rank + " is one of the " + client.size() + " that founded the service, which can be"
                                + " replaced but not drained; start it on another host, where it refills by itself");
            }
            drain(rank, client, settings.timeout());
        }
        System.out.println("rank " + rank + " holds nothing and has no vote; it can be stopped");
        return 0;
    }

    private static void drain(int rank, RunningRank client, Duration timeout) throws InterruptedException {
        Survey.Asker holders = client.holders();
        long leaderLastKnown = System.nanoTime();
        long lastLeft = -1;
        while (true) {
            Survey survey = Survey.take(client.size(), holders, timeout);
            List<Integer> voting = survey.reports().entrySet().stream()
                    .filter(entry -> entry.getKey() != rank && entry.getValue().hasLeader())
                    .map(Map.Entry::getKey)
                    .toList();
            if (!voting.isEmpty()) {
                leaderLastKnown = System.nanoTime();
                if (!survey.ranks().contains(rank) && !hasVote(rank, survey)) {
                    if (lastLeft < 0) {
                        System.out.println("rank " + rank + " is not among the holders " + survey.ranks());
                    }
                    return;
                }
                if (survey.holders().stream().anyMatch(holder -> holder.rank() == rank && !holder.isDraining())) {
                    var _ = holders.ask(voting.getFirst(), Survey.drainRequest(rank));
                }
                long left = survey.shards().stream()
                        .filter(shard -> shard.members().stream().anyMatch(member -> member.rank() == rank))
                        .count();
                if (left != lastLeft) {
                    System.out.println("rank " + rank + " holds " + BackupFiles.count(left, "shard"));
                    lastLeft = left;
                }
            } else if (System.nanoTime() - leaderLastKnown > timeout.toNanos()) {
                throw new PgasException("no majority of the voters runs: " + String.join("; ", survey.problems()));
            }
            Thread.sleep(PAUSE);
        }
    }

    private static boolean hasVote(int rank, Survey survey) {
        return survey.reports().entrySet().stream()
                .filter(entry -> entry.getKey() != rank && entry.getValue().hasLeader())
                .flatMap(entry -> entry.getValue().voters().stream())
                .anyMatch(voter -> voter.rank() == rank);
    }
}
