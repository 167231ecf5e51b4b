package io.pgas.stress.spring;

import io.pgas.stress.spring.Findings.Promise;
import io.pgas.testing.Await;
import java.net.CookieManager;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One user, with cookies, who never repeats a request. Thread-safe once logged in. */
final class Browser implements AutoCloseable {
    private static final Pattern TOKEN = Pattern.compile("name=\"_csrf\"[^>]* value=\"([^\"]+)\"");

    private final HttpClient http = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .cookieHandler(new CookieManager())
            .build();
    private final String user;
    private final Findings findings;
    private volatile String token = "none";

    Browser(String user, Findings findings) {
        this.user = user;
        this.findings = findings;
    }

    String user() {
        return user;
    }

    /** Goes through Spring Security's form, changing the instance at each step. The login changes the session's id. */
    void logIn(Instance one, Instance other) {
        send(one, "GET", "/token", 302);
        Matcher form = TOKEN.matcher(send(other, "GET", "/login", 200));
        token = form.find() ? form.group(1) : "none";
        send(one, "POST", "/login?password=secret&username=" + user, 302);
        String fresh = get(other, "/token");
        token = fresh.matches("[\\w=-]+") ? fresh : "none";
    }

    String get(Instance instance, String path) {
        return send(instance, "GET", path, 200);
    }

    String post(Instance instance, String path) {
        return send(instance, "POST", path, 200);
    }

    private String send(Instance instance, String method, String path, int status) {
        String what = method + " " + path + " of " + user + " at " + instance;
        HttpRequest request = HttpRequest.newBuilder(instance.uri(path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .header("Accept", path.startsWith("/actuator") ? "application/json" : "text/html")
                .header("X-CSRF-TOKEN", token)
                .timeout(Await.PATIENCE)
                .build();
        try {
            HttpResponse<String> response = http.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                    .join();
            findings.expect(Promise.NO_REQUEST_FAILS, status, response.statusCode(), what);
            return response.body();
        } catch (CompletionException failure) {
            findings.expect(Promise.NO_REQUEST_FAILS, status, failure, what);
            return "";
        }
    }

    @Override
    public void close() {
        http.shutdownNow();
    }
}
