package io.pgas.cli.internal.linktest;

import static io.pgas.cli.internal.json.Json.quote;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The findings for programs, in the form that docs/linktest.md gives. */
final class JsonReport {
    private JsonReport() {}

    static String of(Findings findings) {
        Plan plan = findings.plan();
        return String.format(
                Locale.ROOT,
                """
                {
                  "ranks": %d,
                  "serial": %b,
                  "warmup": %d,
                  "messages": %d,
                  "size": %d,
                  "hosts": [%s],
                  "links": [
                    %s
                  ]
                }
                """,
                findings.size(),
                plan.serial(),
                plan.warmup(),
                plan.messages(),
                plan.messageBytes(),
                IntStream.range(0, findings.size())
                        .mapToObj(rank -> findings.rows().containsKey(rank) ? quote(findings.host(rank)) : "null")
                        .collect(Collectors.joining(", ")),
                findings.links().map(JsonReport::link).collect(Collectors.joining(",\n    ")));
    }

    private static String link(Link link) {
        String ends = "{\"from\": " + link.from() + ", \"to\": " + link.to() + ", \"state\": ";
        if (!(link instanceof Link.Live live)) {
            return ends + quote(link.kind()) + "}";
        }
        Speed retest = live.retest();
        return ends + "\"ok\", \"route\": " + quote(live.kind()) + ", " + fields(live.speed())
                + (retest == null ? "" : ", \"retest\": {" + fields(retest) + "}") + "}";
    }

    private static String fields(Speed speed) {
        return String.format(
                Locale.ROOT,
                "\"latencyNanos\": %.1f, \"bytesPerSecond\": %.0f",
                speed.latencyNanos(),
                speed.bytesPerSecond());
    }
}
