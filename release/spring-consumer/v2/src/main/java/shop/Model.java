package shop;

import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Currency;
import java.util.List;

/** What the second version stores: each type has gained a field, and one has lost one. */
final class Model {
    record Price(Currency currency, long cents, int product) {}

    record Sale(long number, Instant at) {}

    static final class Cart implements Serializable {
        final Instant opened = Instant.now();
        final List<Long> items = new ArrayList<>();
    }

    private Model() {}

    static Price price(int product, long cents) {
        return new Price(Currency.getInstance("EUR"), cents, product);
    }

    static Sale sale(long number) {
        return new Sale(number, Instant.now());
    }
}
