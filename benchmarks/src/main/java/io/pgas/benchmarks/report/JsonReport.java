package io.pgas.benchmarks.report;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.pgas.benchmarks.report.Score.Absence;
import io.pgas.benchmarks.report.Target.Verdict;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Every round's figures, unrounded. A figure that was not measured is left out. */
final class JsonReport {
    private static final Gson GSON =
            new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

    private JsonReport() {}

    static String ofRows(String conditions, List<RowResult> rows) {
        JsonObject json = new JsonObject();
        json.addProperty("conditions", conditions);
        json.add("rows", array(rows, JsonReport::row));
        return GSON.toJson(json) + "\n";
    }

    static String ofFootprints(List<Footprint> footprints) {
        return GSON.toJson(footprints) + "\n";
    }

    private static JsonObject row(RowResult row) {
        JsonObject json = new JsonObject();
        json.addProperty("name", row.name());
        json.addProperty("title", row.title());
        json.addProperty(
                "unit",
                switch (row.unit()) {
                    case TIME -> "ns";
                    case RATE -> "ns for " + Unit.WINDOW + " operations";
                    case BANDWIDTH -> "ns for " + Unit.BLOCK_BYTES + " bytes";
                    case RATIO -> "ratio";
                    case CORE_SHARE -> "percent of a core";
                    case BYTES -> "bytes";
                });
        json.addProperty("seconds", row.seconds());
        json.add("scores", array(row.scores(), JsonReport::score));
        json.add("targets", array(row.verdicts(), JsonReport::verdict));
        return json;
    }

    private static JsonObject score(Score score) {
        JsonObject json = new JsonObject();
        json.addProperty("contestant", score.contestant());
        json.addProperty("label", score.label());
        Absence absence = score.absence();
        if (absence != null) {
            json.addProperty("absent", absence.cause().name().toLowerCase(Locale.ROOT));
            json.addProperty("detail", absence.detail());
        }
        addFigure(json, "median", score.median());
        addFigure(json, "p99", score.p99());
        addFigure(json, "spread", score.spread());
        addFigure(json, "allocatedBytes", score.allocated());
        json.add("rounds", array(score.rounds(), JsonReport::round));
        return json;
    }

    private static JsonObject round(Sample sample) {
        JsonObject json = new JsonObject();
        addFigure(json, "cost", sample.cost());
        addFigure(json, "p99", sample.p99());
        addFigure(json, "allocatedBytes", sample.allocated());
        return json;
    }

    private static JsonObject verdict(Verdict verdict) {
        JsonObject json = new JsonObject();
        json.addProperty("target", verdict.target().text());
        json.addProperty("bound", verdict.target().bound());
        addFigure(json, "reached", verdict.reached());
        Score rival = verdict.rival();
        if (rival != null) {
            json.addProperty("against", rival.label());
        }
        json.addProperty("outcome", verdict.outcome().name().toLowerCase(Locale.ROOT));
        return json;
    }

    private static void addFigure(JsonObject json, String name, double figure) {
        if (Double.isFinite(figure)) {
            json.addProperty(name, figure);
        }
    }

    private static <T> JsonArray array(List<T> items, Function<T, JsonElement> writer) {
        JsonArray json = new JsonArray();
        items.forEach(item -> json.add(writer.apply(item)));
        return json;
    }
}
