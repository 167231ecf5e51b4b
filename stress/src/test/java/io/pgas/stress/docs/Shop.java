package io.pgas.stress.docs;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalTopic;
import java.time.Duration;

/** The program of docs/service.md, which {@link ServiceGuideTest} runs. */
public class Shop {
    public static void main(String[] arguments) {
        try (Pgas pgas = Pgas.join()) {
            var sold = GlobalMap.open(pgas, "sold", Codec.STRING, Codec.LONG);
            var labels = GlobalMap.builder(pgas, "labels", Codec.STRING, Codec.STRING)
                    .expireAfterWrite(Duration.ofMinutes(10))
                    .maximumBytes(64 << 20)
                    .open();
            var till = GlobalLock.open(pgas, "till");
            var sales = GlobalTopic.open(pgas, "sales", Codec.STRING);

            if (arguments.length == 0) {
                var subscription = sales.subscribe(IO::println);
                IO.println("listening");
                subscription.ended().join();
                return;
            }
            String label = labels.computeIfAbsent(arguments[0], item -> "Finest " + item);
            till.lock(); // Keeps the messages in the order of their counts.
            try {
                sales.publish(label + ": " + sold.addAndGet(arguments[0], 1) + " sold");
            } finally {
                till.unlock();
            }
        }
    }
}
